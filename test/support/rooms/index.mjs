// Five rooms of the shapes that real games have, each with what a stock client does in it.
//
// `adoption` lists the lines that were changed to make the plain Colyseus room a SavedRoom, as [was, is].
// `act` makes one move, and resolves to counts that the server has confirmed. `counts` reads from a client's state
// numbers that only ever grow, so that one which falls shows that something seen was lost.
import { createHash } from 'node:crypto';

const url = (path) => new URL(path, import.meta.url);

const baseClass = (saving) => [
  ["import { Room } from 'colyseus';", "import { SavedRoom } from 'tidekeep';"],
  ['extends Room {', 'extends SavedRoom {'],
  ['', `saving = { ${saving} };`],
];
const inExample = baseClass("store: process.env.STORE ?? './data'");
const inTest = baseClass('store: process.env.STORE');

export const rooms = {
  table: {
    source: url('../../../examples/card-table/room.ts'),
    adoption: [
      ...inExample,
      ['this.clock.setTimeout(() => this.layForThem(), ms)', "this.savedClock.setTimeout('layForThem', ms)"],
    ],
    async act(room) {
      const { seats, turn } = room.state;
      if (seats[turn].sessionId === room.sessionId) await room.request('lay', seats[turn].hand[0]);
    },
    counts({ state: { seats, tricks }, sessionId }) {
      const shown = seats.filter(({ hand }) => hand?.length > 0).map((seat) => seat.sessionId);
      if (String(shown) !== sessionId) throw new Error(`${sessionId} sees the hands of [${shown}]`);
      const laid = seats.filter((seat) => seat.laid).length % seats.length;
      return { cards: tricks * seats.length + laid, ...seats.map(({ score }) => score) };
    },
  },
  shooter: {
    source: url('./shooter.mjs'),
    adoption: [
      ...inTest,
      [
        'this.clock.setTimeout(() => this.respawn(sessionId), 500)',
        "this.savedClock.setTimeout('respawn', 500, sessionId)",
      ],
    ],
    act(room, random) {
      const input = room.input();
      Object.assign(input.data, { turn: Math.round(random() * 2 - 1), fire: true });
      input.send();
    },
    counts({ state: { tick, ships }, sessionId }) {
      const { fired, kills } = ships.get(sessionId);
      return { fired, kills, tick };
    },
  },
  lobby: {
    source: url('./lobby.mjs'),
    options: { title: 'Friday', password: 'open sesame' },
    adoption: inTest,
    act: async (room, random) => ({ said: await room.request('say', String(random())) }),
    counts: ({ state, sessionId }) => ({ said: state.members.get(sessionId).said }),
  },
  physics: {
    source: url('./physics.mjs'),
    adoption: [
      ...baseClass("store: process.env.STORE, unsaved: ['world', 'bodies']"),
      [
        '',
        'onLoad() {\n    for (const [sessionId, ball] of this.state.balls) this.addBody(sessionId, ball);\n  }',
      ],
    ],
    act: async (room, random) => ({ kicks: await room.request('kick', random() * 20 - 10) }),
    counts: ({ state, sessionId }) => ({ kicks: state.balls.get(sessionId).kicks, steps: state.steps }),
  },
  valley: {
    source: url('../../../examples/farm/room.ts'),
    hasAccounts: true,
    adoption: inExample,
    act: async (room) => ({ sown: await room.request('sow') }),
    counts({ state: { day, farms }, token }) {
      const id = createHash('sha256').update(token).digest('hex').slice(0, 16);
      const { sown, coins, fields, isHome } = farms.get(id);
      if (sown !== coins + fields.length || !isHome)
        throw new Error(`The farm is wrong: ${JSON.stringify(farms.get(id))}`);
      return { sown, coins, day };
    },
  },
};

export const classIn = async (source) => Object.values(await import(source))[0];

/** Joins with the stock SDK as it comes, and waits for the state. */
export async function joinRoom(client, name, token) {
  client.auth.token = rooms[name].hasAccounts ? token : undefined;
  const room = await client.joinOrCreate(name, { name: token, ...rooms[name].options });
  await new Promise((resolve) => room.onStateChange.once(resolve));
  return Object.assign(room, { token });
}
