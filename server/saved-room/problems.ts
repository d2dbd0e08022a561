// What a room would lose in a restart. In development that stops it, so that it is mended before it is released.
import { logger, type Room } from '@colyseus/core';
import type { Obstacle } from './graph/layouts.ts';

const said = new WeakMap<object, Set<string>>();
/** Messages can hold the keys that a room's players choose, so their number has to be bounded. */
const MOST_MESSAGES = 100;

export const inDevelopment = (): boolean => process.env.NODE_ENV !== 'production';

export function logOnce(room: Room, level: 'warn' | 'error', message: string): void {
  const messages = said.get(room.constructor) ?? new Set();
  said.set(room.constructor, messages);
  if (messages.has(message) || messages.size >= MOST_MESSAGES) return;
  messages.add(message);
  logger[level](`${room.constructor.name}: ${message}`);
}

/** The test kit is strict with these rooms, whatever `NODE_ENV` says. */
export const strictRooms = new Set<string>();

export class Problems {
  #found: string[] = [];

  constructor(private readonly room: Room) {}

  get isStrict(): boolean {
    return inDevelopment() || strictRooms.has(this.room.roomName);
  }

  add(message: string): void {
    if (this.isStrict) this.#found.push(message);
    else logOnce(this.room, 'error', message);
  }

  leftOut({ path, what, unlisted }: Obstacle, unsavedAs: string): void {
    const rebuild = `list '${unsavedAs}' in saving.unsaved, and rebuild it in onLoad`;
    this.add(
      unlisted === undefined
        ? `${path} is ${what}, and cannot be saved. To mend that, ${rebuild}`
        : `${path} is ${what}, which a resumed room could not make. List ${unlisted} in saving.classes, or else ${rebuild}`,
    );
  }

  throwIfAny(): void {
    if (this.#found.length > 0) throw new Error([...new Set(this.#found)].join('\n'));
  }
}
