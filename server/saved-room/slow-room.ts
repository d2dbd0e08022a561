// A room whose code takes more than its share of the process rests between calls. Its time then stands still, and its
// messages wait here.
import { logger, Protocol, type Room } from '@colyseus/core';
import { limits } from '../../shared/protocol/limits.ts';
import { closeCodes } from '../../shared/protocol/room.ts';
import type { RoomClient } from '../colyseus/client.ts';
import { wrapStep } from '../colyseus/room.ts';
import type { Lease } from '../core/lease.ts';
import { closeNow } from './client-gate.ts';
import { tellArrivals, tellClients } from './notices.ts';

/** These run none of the room's code, and a client that got no answer to them would take its link for dead. */
const NEVER_HELD: unknown[] = [Protocol.PING, Protocol.JOIN_ROOM];

export function holdToShare(room: Room, { id, cost }: Lease): void {
  const waiting: { client: RoomClient; receive(): void }[] = [];
  const countsByClient = new WeakMap<RoomClient, number>();
  const count = (client: RoomClient, change: number) => {
    countsByClient.set(client, (countsByClient.get(client) ?? 0) + change);
    return countsByClient.get(client) as number;
  };

  async function receiveWaiting(): Promise<void> {
    for (let next = waiting[0]; next; next = waiting[0]) {
      await cost.rested();
      count(next.client, -1);
      try {
        next.receive();
      } catch (error) {
        logger.error(error);
      }
      waiting.shift();
    }
  }

  wrapStep(room, 'receive', (receive, client, frame) => {
    if ((waiting.length === 0 && !cost.mustRest()) || NEVER_HELD.includes(frame[0]))
      return receive(client, frame);
    if (count(client, 1) > limits.queuedCommandsPerPlayer) return closeNow(client, closeCodes.lagging);
    if (waiting.push({ client, receive: () => receive(client, frame) }) === 1) void receiveWaiting();
  });

  tellArrivals(room, 'slowed', () => cost.isSlowed);
  cost.onSlowedChange = () => {
    tellClients(room, cost.isSlowed ? 'slowed' : 'full_speed');
    const name = `${room.constructor.name} ${room.roomId} (world ${id})`;
    if (cost.isSlowed) logger.warn(`${name} takes more than its share of the process, and is slowed`);
    else logger.info(`${name} runs at full speed again`);
  };
}
