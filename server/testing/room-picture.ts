// A room as a list of paths and values, for comparing it across a restart. It reads the live objects, and shares
// no code with saving, so that it can find what saving has missed.
import { Delayed, matchMaker, Room } from '@colyseus/core';
import { Schema, StateView } from '@colyseus/schema';
import { isClientPrototype, savedKeysOf } from '../colyseus/client-fields.ts';
import { isLockedByRoom, LATE_FIELDS, listingOf } from '../colyseus/room.ts';
import { type Class, declaredFields } from '../colyseus/schema.ts';
import { describeAccess } from '../colyseus/view.ts';
import { savingOf, sharedValuesOf } from '../saved-room/hosting/room-hosts.ts';
import { isGlobalTimer } from '../saved-room/time/closures.ts';
import type { NamedTimers } from '../saved-room/time/saved-clock.ts';

export type Picture = Map<string, string>;
type Children = [step: string, value: unknown][];

function textOf(value: unknown): string {
  if (typeof value === 'function') return 'a function';
  return typeof value === 'string' ? JSON.stringify(value) : Object.is(value, -0) ? '-0' : String(value);
}

const fieldsOf = (object: object, keys = Object.keys(object)): Children =>
  keys.map((key) => [`.${key}`, Reflect.get(object, key)]);

const timerOf = ({ active, paused, time, elapsedTime }: Delayed) =>
  active ? `${paused ? 'paused' : 'due'} in ${Math.round(time - elapsedTime)} ms` : 'a finished timer';

function childrenOf(object: object, unsaved: readonly string[]): Children {
  if (object instanceof Date) return [['.getTime()', object.getTime()]];
  if (object instanceof StateView) return [];
  if (isClientPrototype(Object.getPrototypeOf(object) ?? {})) return fieldsOf(object, savedKeysOf(object));
  const { entries, get } = object as Partial<Map<unknown, unknown>>;
  if (Symbol.iterator in object && typeof entries === 'function' && typeof get === 'function') {
    const pairs = [...entries.call(object)];
    const values = pairs.map(([key, value]): Children[number] => [`.get(${textOf(key)})`, value]);
    return [...values, ['.keys()', pairs.map(([key]) => key)]];
  }
  if (Symbol.iterator in object)
    return [...(object as Iterable<unknown>)].map((item, at) => [`[${at}]`, item]);
  const isSchema = object instanceof Schema;
  const declared = isSchema ? declaredFields(object.constructor as Class).map(({ name }) => name) : [];
  const isKept = (key: string) =>
    !(isSchema && (key[0] === '~' || unsaved.includes(key))) &&
    !unsaved.includes(`${object.constructor?.name}.${key}`);
  return fieldsOf(object, [...new Set([...declared, ...Object.keys(object)])].filter(isKept));
}

/** `known` gives the objects that are not looked into a name of their own. */
export function pictureOf(
  roots: Children,
  unsaved: readonly string[] = [],
  known = new Map<unknown, string>(),
): Picture {
  const picture: Picture = new Map();
  const queue = [...roots];
  const paths = new Map<object, string>();
  for (const [path, value] of queue) {
    if (value === undefined) continue;
    if (typeof value !== 'object' || value === null) picture.set(path, textOf(value));
    else if (paths.has(value)) picture.set(path, `the same object as ${paths.get(value)}`);
    else if (known.has(value)) picture.set(path, known.get(value) as string);
    else if (value instanceof Delayed) picture.set(path, timerOf(value));
    else if (!isGlobalTimer(value) && !('then' in value)) {
      const isClient = isClientPrototype(Object.getPrototypeOf(value) ?? {});
      paths.set(value, path);
      picture.set(path, isClient ? 'a client' : `an instance of ${value.constructor?.name}`);
      for (const [step, child] of childrenOf(value, unsaved)) queue.push([path + step, child]);
    }
  }
  for (const [view, viewPath] of paths)
    if (view instanceof StateView)
      for (const [object, path] of paths) {
        const access = describeAccess(view, object);
        if (access) picture.set(`${path}, in the view ${viewPath},`, access);
      }
  return picture;
}

export function pictureOfRoom(room: Room): Picture {
  const definition = matchMaker.getHandler(room.roomName);
  const { unsaved } = savingOf(definition);
  const skipped = new Set([...Object.keys(new Room()), ...LATE_FIELDS, ...unsaved, 'saving', 'savedClock']);
  const { clock, presence, inputs, maxClients, autoDispose } = room;
  const savedClock: NamedTimers = Reflect.get(room, 'savedClock');
  const { metadata, private: isPrivate } = listingOf(room);
  const parts = {
    state: room.state,
    ...Object.fromEntries(Object.entries(room).filter(([key]) => !skipped.has(key))),
    clients: [...room.clients],
    metadata,
    maxClients,
    autoDispose,
    locked: isLockedByRoom(room),
    private: !!isPrivate,
    'clock.elapsedTime': Math.round(clock.elapsedTime),
  };
  const timers = savedClock.pending
    .filter(({ active }) => active)
    .flatMap(
      (timer): Children => [
        [`the timer ${timer.method}(${timer.args.map(textOf).join(', ')})`, timer],
        [`the arguments of the timer ${timer.method}`, timer.args],
      ],
    );
  const known = new Map<unknown, string>([
    ...[...sharedValuesOf(definition)].map((shared): [unknown, string] => [shared, 'what all rooms share']),
    ...Object.entries({ room, clock, presence, inputs, savedClock }).map(
      ([name, part]): [unknown, string] => [part, `the room's ${name}`],
    ),
  ]);
  const fields = Object.entries(parts).map(([key, value]): Children[number] => [`this.${key}`, value]);
  return pictureOf([...fields, ...timers], unsaved, known);
}

/** The nearest to the top, in words. */
export function firstDifference(before: Picture, after: Picture): string | undefined {
  for (const path of new Set([...before.keys(), ...after.keys()])) {
    const [was = 'missing', is = 'missing'] = [before.get(path), after.get(path)];
    if (was !== is) return `${path} was ${was}, and is ${is}`;
  }
  return undefined;
}
