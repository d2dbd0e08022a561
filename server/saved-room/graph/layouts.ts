// Tells what of a room's objects can be saved, and why the rest cannot.
import { limits } from '../../../shared/protocol/limits.ts';
import { specialiseAccessors } from '../../colyseus/accessors.ts';
import { savedKeysOf } from '../../colyseus/client-fields.ts';
import {
  type Class,
  declaredFields,
  isSchemaClass,
  REF_ID,
  syncedValuesOf,
  VALUES,
} from '../../colyseus/schema.ts';
import { reportChange } from '../../colyseus/watch-changes.ts';
import { type Classes, hasPrivateFields, sampleOf } from './classes.ts';
import { collections, isKeyed, isObject, isRecord, type Kind, kindOf, type Loose } from './graph.ts';
import { watchNewFields } from './new-fields.ts';

/** What all objects with one prototype share. */
export interface Layout {
  kind: Kind;
  /** Absent for a plain object or a collection. */
  type?: Class;
  label?: string;
  /** A schema's synced fields. */
  declared?: string[];
  /** Why no object of this kind can be saved. */
  obstacle?: Obstacle;
}

export interface Obstacle {
  /** From the object that was examined to the value that cannot be saved. */
  path: string;
  what: string;
  /** Set when listing this class would do. */
  unlisted?: string;
}

export interface LayoutOptions {
  classes: Classes;
  /** Fields that are meant to be lost: of any schema by their name alone, and of any class as `Class.field`. */
  unsaved?: readonly string[];
  /** The name of something that a resumed room has of its own, such as its clock. */
  ownName?(object: object): string | undefined;
}

const NATIVE_CODE = /\[native code\]\s*\}$/;

/** One that extends `Map`, `Error` or the like holds more than its fields show. */
const isBuiltIn = (type: Class): boolean =>
  !!type.prototype && (NATIVE_CODE.test(String(type)) || isBuiltIn(Object.getPrototypeOf(type)));

export class Layouts {
  readonly #byPrototype = new Map<unknown, Layout>();

  constructor(readonly options: LayoutOptions) {}

  of(object: object): Layout {
    const prototype = Object.getPrototypeOf(object);
    return this.#byPrototype.get(prototype) ?? this.#add(prototype);
  }

  /** A record's saved keys, less those that a schema syncs. */
  ownKeys(object: Loose, { kind, type, label, declared }: Layout): string[] {
    const keys = kind === 'client' ? savedKeysOf(object) : Object.keys(object);
    if (keys.length === 0 || (!type && kind !== 'client')) return keys;
    const { unsaved = [] } = this.options;
    const isRemade = (key: string) =>
      typeof object[key] === 'function' &&
      typeof Reflect.get(sampleOf(type as Class) ?? {}, key) === 'function';
    const isUnsaved = (key: string) =>
      unsaved.includes(`${label ?? kind}.${key}`) || (!!declared && (unsaved.includes(key) || isRemade(key)));
    return unsaved.length === 0 && !declared ? keys : keys.filter((key) => !isUnsaved(key));
  }

  /** Why this one value cannot be saved, whatever it holds. */
  obstacleAt(value: unknown): Obstacle | undefined {
    if (typeof value === 'function' || typeof value === 'symbol')
      return { path: '', what: `a ${typeof value}` };
    if (!isObject(value)) return undefined;
    const { kind, type, declared, obstacle } = this.of(value);
    if (kind === 'Array' && value.length > limits.valuesPerRoomSave)
      return { path: '', what: `a list of more than ${limits.valuesPerRoomSave} places` };
    if (obstacle || !type || declared || this.options.classes.isListed(type)) return obstacle;
    const hasHiddenFields = Reflect.ownKeys(value).length > Object.keys(value).length;
    return hasHiddenFields ? { path: '', what: `a ${type.name}, which has hidden fields` } : undefined;
  }

  /**
   * Walks all that a value holds and that is not in `seen` yet, until `visit` returns an obstacle. It does not enter
   * a schema unless asked to, since each of a schema's unsynced fields is saved or left out by itself.
   */
  walk(
    root: unknown,
    seen: Pick<Set<unknown>, 'has' | 'add'>,
    visit: (value: Loose) => Obstacle | undefined | 'skip',
    entersSchemas = false,
  ): Obstacle | undefined {
    const queue: [value: unknown, from: number, step: string][] = [[root, -1, '']];
    const pathTo = (at: number) => {
      let path = '';
      for (let step = queue[at]; step && path.length < 200; step = queue[step[1]]) path = step[2] + path;
      return path;
    };
    for (const [at, [value]] of queue.entries()) {
      if (isObject(value) && (seen.has(value) || this.options.ownName?.(value) !== undefined)) continue;
      const found = visit(value);
      if (found === 'skip') continue;
      if (found) return { ...found, path: pathTo(at) };
      if (!isObject(value)) continue;
      seen.add(value);
      const add = (child: unknown, step: string) => {
        if (isObject(child) || typeof child === 'function' || typeof child === 'symbol')
          queue.push([child, at, step]);
      };
      const layout = this.of(value);
      if (isKeyed(layout.kind)) for (const pair of value) for (const half of pair) add(half, '[…]');
      else if (layout.kind in collections) for (const item of value) add(item, '[…]');
      else if (isRecord(layout.kind) && (entersSchemas || !layout.declared)) {
        for (const child of syncedValuesOf(value)) add(child, '');
        for (const key of this.ownKeys(value, layout)) add(value[key], `.${key}`);
      }
    }
    return undefined;
  }

  /** Makes known the classes of all that a new room holds. A resumed room makes them too, so it will know them. */
  learnClasses(root: unknown): void {
    const found = new Set<Class>();
    const note = (value: unknown) => {
      const obstacle = this.obstacleAt(value);
      if (obstacle?.unlisted !== undefined) found.add(this.of(value as object).type as Class);
      return obstacle && obstacle.unlisted === undefined ? 'skip' : undefined;
    };
    this.walk(root, new Set(), note, true);
    this.options.classes.add([...found]);
    this.#byPrototype.clear();
  }

  #add(prototype: Loose): Layout {
    const layout: Layout = { kind: kindOf(prototype) };
    this.#byPrototype.set(prototype, layout);
    if (layout.kind !== 'record' || prototype === Object.prototype) return layout;
    const type: Class = prototype.constructor ?? Object;
    const what = `a ${type.name || 'class with no name'}`;
    layout.type = type;
    layout.label = this.options.classes.labelOf(type);
    if (isSchemaClass(type)) {
      layout.declared = declaredFields(type).map(({ name }) => name);
      specialiseAccessors(type);
      watchNewFields(prototype, reportChange, [VALUES, REF_ID]);
    } else if (isBuiltIn(type)) layout.obstacle = { path: '', what };
    else if (hasPrivateFields(type))
      layout.obstacle = { path: '', what: `${what}, which has #private fields` };
    if (layout.label === undefined) layout.obstacle ??= { path: '', what, unlisted: type.name };
    return layout;
  }
}
