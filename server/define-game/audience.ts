import { type Client, Protocol } from '@colyseus/core';
import type { ClientLink } from '../colyseus/client-link.ts';
import type { Gate } from '../core/gate.ts';

/**
 * A world runs ahead of its store, and so does its view. A patch or a full state therefore waits until what it shows is
 * stored. Other messages pass, so that clients hear of a store that is away, but none overtakes the full state.
 */
export function holdStateAhead(client: Client, link: ClientLink, gate: Gate): void {
  let behindFullState: (() => void)[] | undefined;
  client.raw = (message, _options, sent) => {
    const send = link.prepare(message, sent);
    const code = message[0];
    if (!gate.isAhead) return send();
    if (code === Protocol.ROOM_STATE_PATCH) return gate.holdWhileAhead(send);
    if (code !== Protocol.ROOM_STATE) return behindFullState ? void behindFullState.push(send) : send();
    const messages = [send];
    behindFullState = messages;
    gate.holdWhileAhead(() => {
      behindFullState = undefined;
      for (const sendOne of messages) sendOne();
    });
  };
}
