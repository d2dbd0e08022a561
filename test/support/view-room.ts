import { ClientState } from '@colyseus/core';
import { Encoder, Reflection, Schema } from '@colyseus/schema';
import { RoomView } from '../../server/define-game/view/room-view.ts';

/** A room's view of a world that the test sets, and clients that decode its bytes as the SDK does. */
export function viewRoom(game, world) {
  const state = { world, characters: [] };
  const simulation = { game, state, project: (view) => game.project(state.world, view) };
  let serializer;
  const room = {
    clients: [],
    set state(view) {
      if (view instanceof Schema) this._serializer = { encoder: new Encoder(view) };
    },
    setSerializer(given) {
      serializer = given;
    },
  };
  const view = new RoomView(room, simulation, {
    characterOf: (client) => client.character,
    sendToAll(patch) {
      for (const client of room.clients) if (client.state === ClientState.JOINED) client.raw(patch);
    },
  });
  return {
    show(next = state.world) {
      state.world = next;
      view.publish();
    },
    /** Without a character, it is a spectator. */
    join(character, beforeFullState = () => {}) {
      const decoder = Reflection.decode(serializer.handshake());
      const client = { character, decoder, view: decoder.state, messages: [], state: ClientState.JOINING };
      client.raw = (message) => {
        client.messages.push(Buffer.from(message));
        decoder.decode(message, { offset: 1 });
        client.onPatch?.();
      };
      room.clients.push(client);
      if (character) state.characters.push({ id: character, present: true });
      view.publish();
      beforeFullState();
      client.state = ClientState.JOINED;
      client.raw(serializer.getFullState(client));
      return client;
    },
  };
}
