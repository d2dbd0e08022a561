// Which of a room's own fields are saved.
import type { Room } from '@colyseus/core';
import { LATE_FIELDS } from '../colyseus/room.ts';
import { isObject, type Loose, setField } from './graph/graph.ts';
import { watchNewFields } from './graph/new-fields.ts';
import type { Problems } from './problems.ts';
import type { Saving } from './saving-options.ts';

/** What a plugin has from Colyseus, or tells it. */
const PLUGIN_PARTS = new Set(['room', 'messages', 'order', 'pluginName']);
const PRIVATE_FIELD = /^\s*(#[\w$]+)\s*(?:=|;|$)/gm;

/** The keys of each room's own fields, until it gains another. A room has dozens of Colyseus's, which are slow to list. */
const ownKeys = new WeakMap<object, string[]>();

function privateFieldsOf(type: Loose, base: object): string[] {
  if (!type.prototype || type === base) return [];
  const own = [...String(type).matchAll(PRIVATE_FIELD)].map(([, name]) => name as string);
  return [...own, ...privateFieldsOf(Object.getPrototypeOf(type), base)];
}

export interface FieldOptions {
  room: Room;
  saving: Saving;
  problems: Problems;
  /** The class from which the room's own classes start, and the fields that an instance of that has. */
  base: { type: object; keys: readonly string[] };
  /** Objects that every room of this kind is given, such as a database. They are not this room's to save. */
  shared: ReadonlySet<unknown>;
  isOwnThing(object: object): boolean;
}

export class RoomFields {
  /** `state`, the saved fields, and the timers as `savedClock`. It is what a migration is given. */
  readonly values: Record<string, unknown> = {};
  readonly #skipped: ReadonlySet<string>;
  /** The functions that the room had once it was set up. A resumed room has them too. */
  #functions = new Map<string, unknown>();

  constructor(private readonly options: FieldOptions) {
    const { base, saving } = options;
    this.#skipped = new Set([...base.keys, ...LATE_FIELDS, 'saving', ...saving.unsaved]);
    watchNewFields(Object.getPrototypeOf(options.room), (room) => ownKeys.delete(room));
    const stray = saving.fields?.find((key) => key !== 'state' && base.keys.includes(key));
    if (stray)
      throw new Error(`saving.fields lists "${stray}", which is Colyseus's own. List only your fields`);
  }

  /** Called when `onCreate` has finished, and again after `onLoad`. */
  noteSetUp(): void {
    this.listAgain();
    this.#functions = new Map(this.#own().filter(([, value]) => typeof value === 'function'));
  }

  /** Has the next refresh list the room's fields again, and so find one that `Object.defineProperty` has added. */
  listAgain(): void {
    ownKeys.delete(this.options.room);
  }

  /** Names what no look at the room's fields would find. `secrets` are the options that are not stored. */
  checkSetUp(secrets: ReadonlySet<unknown>): void {
    const { room, saving, problems, base } = this.options;
    for (const name of privateFieldsOf(room.constructor, base.type))
      if (!saving.unsaved.includes(name))
        problems.add(
          `this.${name} cannot be read, and so not saved. Drop its #, or list '${name}' in saving.unsaved`,
        );
    for (const key of saving.unsaved)
      if (secrets.has(Reflect.get(room, key)))
        problems.add(
          `this.${key} holds an option that is secret, and so not stored. Save the field, or a hash of it`,
        );
  }

  /** Brings `values` up to date. */
  refresh(timers: unknown): Record<string, unknown> {
    const { room, saving, problems } = this.options;
    const { values } = this;
    const kept = ['state', 'savedClock'];
    values.state = room.state;
    values.savedClock = timers;
    for (const [key, value] of this.#own()) {
      const isListed = saving.fields?.includes(key);
      if (!isListed && !this.#isData(key, value)) continue;
      if (isListed !== false) {
        kept.push(key);
        setField(values, key, value);
      } else if (value !== undefined && value !== null && !key.startsWith('plugins.'))
        problems.add(`this.${key} is not saved. List it in saving.fields, or else in saving.unsaved`);
    }
    const keys = Object.keys(values);
    if (keys.length > kept.length) for (const key of keys) if (!kept.includes(key)) delete values[key];
    return values;
  }

  /** Whether a save's field is wanted. One that the room neither saves nor means to lose is refused. */
  accepts(key: string, hasValue: boolean): boolean {
    const { fields } = this.options.saving;
    if (key === 'state' || key === 'savedClock') return true;
    if (this.#skipped.has(key)) return false;
    if (!fields || fields.includes(key)) return true;
    if (!hasValue || key.startsWith('plugins.')) return false;
    throw new Error(`The save has the field "${key}". List it in saving.fields, or drop it in a migration`);
  }

  restore(saved: Record<string, unknown>): void {
    const room: Loose = this.options.room;
    for (const [key, value] of Object.entries(saved)) {
      const [, plugin, field] = /^plugins\.([^.]+)\.(.+)$/.exec(key) ?? [];
      if (plugin && field) Object.assign(room.plugins?.[plugin] ?? {}, { [field]: value });
      else if (key !== 'savedClock' && !Object.is(room[key], value)) room[key] = value;
    }
  }

  #isData(key: string, value: unknown): boolean {
    if (typeof value === 'function') return this.#functions.get(key) !== value;
    if (!isObject(value)) return true;
    const { shared, saving, isOwnThing } = this.options;
    return !shared.has(value) && !(saving.fields && isOwnThing(value));
  }

  #own(): [key: string, value: unknown][] {
    const room: Loose = this.options.room;
    const keys = ownKeys.get(room) ?? Object.keys(room).filter((key) => !this.#skipped.has(key));
    ownKeys.set(room, keys);
    const own: [string, unknown][] = [];
    for (const key of keys)
      if (Object.prototype.propertyIsEnumerable.call(room, key)) own.push([key, room[key]]);
    for (const [name, plugin] of Object.entries<object>(room.plugins ?? {})) {
      for (const [field, value] of Object.entries(plugin)) {
        const key = `plugins.${name}.${field}`;
        const isSkipped = this.#skipped.has(key) || this.#skipped.has(`plugins.${name}`);
        if (!isSkipped && !PLUGIN_PARTS.has(field)) own.push([key, value]);
      }
    }
    return own;
  }
}
