import { type Client, Protocol } from '@colyseus/core';
import type { Gate } from '../core/gate.ts';

let last: { message: Uint8Array; copy: Uint8Array } | undefined;

/** Every patch is written into one buffer, and a room's clients mostly get the same one. */
function copyOf(message: Uint8Array): Uint8Array {
  if (last?.message !== message) last = { message, copy: Uint8Array.from(message) };
  return last.copy;
}

/**
 * While a world runs ahead of its store, so does its view. A patch or a full state then waits until what it shows is
 * stored. Other messages pass, so that clients hear of a store that is away, but none overtakes the full state.
 */
export function holdStateAhead(client: Client, gate: Gate): void {
  const send = client.raw;
  let behindFullState: (() => void)[] | undefined;
  client.raw = (message, options, sent) => {
    if (!gate.isAhead) return send(message, options, sent);
    const [code] = message;
    const isState = code === Protocol.ROOM_STATE || code === Protocol.ROOM_STATE_PATCH;
    if (!isState && !behindFullState) return send(message, options, sent);
    const sendCopy = send.bind(client, copyOf(message), options, sent);
    if (!isState) return void behindFullState?.push(sendCopy);
    if (code === Protocol.ROOM_STATE_PATCH) return gate.holdWhileAhead(sendCopy);
    const messages = [sendCopy];
    behindFullState = messages;
    gate.holdWhileAhead(() => {
      behindFullState = undefined;
      for (const sendOne of messages) sendOne();
    });
  };
}
