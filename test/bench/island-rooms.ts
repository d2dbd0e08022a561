// Island rooms with bots that use our own client, and so rejoin as players do.
import { pathToFileURL } from 'node:url';
import { schema, t } from '@colyseus/schema';
import { Room } from '@colyseus/sdk';
import { atEnd } from '../support/clean-up.ts';
import { ADMIN_TOKEN } from '../support/serve.ts';
import { distOf } from './sides.ts';

/**
 * The bots share the machine, and a whole view costs more to decode than to send. So, as in the other benchmarks,
 * every socket receives everything and one in each room decodes it.
 */
const undecoded = new Set();
const EMPTY_VIEW = new (schema({ tick: t.number() }))();
const NO_SERIALIZER = {
  handshake() {},
  setState() {},
  patch: () => [],
  getState: () => EMPTY_VIEW,
  teardown() {},
};
const receive = Room.prototype.onMessageCallback;
Room.prototype.onMessageCallback = function (event) {
  if (!this.serializer && undecoded.has(this.sessionId)) this.serializer = NO_SERIALIZER;
  receive.call(this, event);
};

function skipDecoding(client) {
  const reserveSeat = client.reserveSeat.bind(client);
  client.reserveSeat = async (...args) => {
    const seat = await reserveSeat(...args);
    undecoded.add(seat.sessionId);
    return seat;
  };
}

/** With `decodes` false, no socket of the room decodes its view, and its players stand still. */
export async function fillRoom(urls, settings, room, { decodes = true } = {}) {
  const { scenario, players, seed } = settings;
  const load = (path) => import(pathToFileURL(distOf(settings, path)));
  const { TidekeepClient } = await load('client/net/index.js');
  const { island } = await load('server/games/island/index.js');
  const sessions = [];
  let world;
  for (let player = 0; player < players; player++) {
    const client = new TidekeepClient({ url: urls, adminToken: ADMIN_TOKEN });
    if (player > 0 || !decodes) skipDecoding(client);
    await client.createPlayer(`Bot ${player + 1}`);
    world ??= await client.createWorld({ game: 'island', scenario, seed: seed + room });
    const session = await client.join(world.id, world.invite);
    const bot = island.bot({ character: session.character, seed: seed + room * players + player });
    if (decodes)
      (sessions[0] ?? session).on('view', (view) => {
        for (const [type, input] of bot(view)) session.send(type, input);
      });
    atEnd(() => session.leave());
    sessions.push(session);
  }
  return sessions;
}
