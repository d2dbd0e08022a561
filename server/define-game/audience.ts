import { type Client, Protocol } from '@colyseus/core';
import type { ClientLink } from '../colyseus/client-link.ts';
import { FramedMessage } from '../colyseus/websocket-frames.ts';
import type { Gate } from '../core/gate.ts';

/**
 * Those who are sent a world's state. A world runs ahead of its store, and so does its view. A patch or a full state
 * therefore waits until what it shows is stored.
 */
export class Audience {
  /** Of those who have been given the full state. It is replaced, never changed, since a patch that waits holds it. */
  #links: readonly ClientLink[] = [];

  constructor(private readonly gate: Gate) {}

  /** Other messages pass the gate, so that the client hears of a store that is away, but none overtakes the full state. */
  admit(link: ClientLink): void {
    const { gate } = this;
    let behindFullState: (() => void)[] | undefined;
    link.client.raw = (message, _options, sent) => {
      const send = link.prepare(message, sent);
      const code = message[0];
      if (code === Protocol.ROOM_STATE) this.#links = [...this.#links, link];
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

  dismiss(client: Client): void {
    this.#links = this.#links.filter((link) => link.client !== client);
  }

  /** For a patch that is the same for all. It goes past Colyseus's clients, whose objects are slow to read. */
  sendToAll(patch: Uint8Array): void {
    const message = new FramedMessage(patch);
    const links = this.#links;
    this.gate.holdWhileAhead(() => {
      for (const link of links) link.send(message);
    });
  }
}
