// All that a room's clients send passes through here on its way to Colyseus.
import { CloseCode, logger, Protocol, type Room } from '@colyseus/core';
import { limits } from '../../shared/protocol/limits.ts';
import { closeCodes } from '../../shared/protocol/room.ts';
import { checkFrame } from '../colyseus/check-frame.ts';
import { hasAnswered, type RoomClient } from '../colyseus/client.ts';
import { replaceReceive } from '../colyseus/room.ts';
import type { Cost } from '../core/cost.ts';
import { closeNow } from './client-gate.ts';

export class Inbox {
  readonly #receive: (this: Room, client: RoomClient, frame: Buffer) => void;
  readonly #answerListeners: ((client: RoomClient) => void)[] = [];
  /** What came while the room had to rest, because its code takes more than its share of the process. */
  readonly #waiting: { client: RoomClient; frame: Buffer }[] = [];
  readonly #waitingCounts = new WeakMap<RoomClient, number>();

  constructor(
    private readonly room: Room,
    private readonly cost: Cost,
    /** False once the room is stopping, from when on nothing that a client sends may change it. */
    readonly isOpen: () => boolean,
  ) {
    this.#receive = replaceReceive(room, this.#take.bind(this));
  }

  /** Calls back for each client that answers its admission, from when on it is listening. */
  onAnswer(listener: (client: RoomClient) => void): void {
    this.#answerListeners.push(listener);
  }

  #take(client: RoomClient, frame: Buffer): void {
    // The first two run none of the room's code, and a client that got no answer to them would take its link for dead.
    if (frame[0] === Protocol.JOIN_ROOM) this.#deliverAnswer(client, frame);
    else if (frame[0] === Protocol.PING || (this.#waiting.length === 0 && !this.cost.mustRest()))
      this.#deliver(client, frame);
    else if (this.#count(client, 1) > limits.queuedCommandsPerPlayer) closeNow(client, closeCodes.lagging);
    else if (this.#waiting.push({ client, frame }) === 1) void this.#deliverWaiting();
  }

  #deliver(client: RoomClient, frame: Buffer): void {
    if (!this.isOpen()) return;
    const { room } = this;
    // Colyseus decodes a frame's type outside its own guards, so a malformed one would stop the process.
    try {
      // The transport bounds a frame's bytes, and a stock room bounds nothing else.
      checkFrame(frame, Number.POSITIVE_INFINITY);
      this.#receive.call(room, client, frame);
    } catch (error) {
      logger.warn(`${room.constructor.name}: closed ${client.sessionId} for a malformed message`);
      logger.debug(error);
      room.kickClient(client.sessionId, CloseCode.WITH_ERROR);
    }
  }

  #deliverAnswer(client: RoomClient, frame: Buffer): void {
    const isFirst = !hasAnswered(client);
    this.#deliver(client, frame);
    if (isFirst && hasAnswered(client)) for (const listener of this.#answerListeners) listener(client);
  }

  async #deliverWaiting(): Promise<void> {
    for (let next = this.#waiting[0]; next; next = this.#waiting[0]) {
      await this.cost.rested();
      this.#count(next.client, -1);
      this.#deliver(next.client, next.frame);
      this.#waiting.shift();
    }
  }

  #count(client: RoomClient, change: number): number {
    const count = (this.#waitingCounts.get(client) ?? 0) + change;
    this.#waitingCounts.set(client, count);
    return count;
  }
}
