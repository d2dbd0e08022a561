// SavedRoom's capture and hydrate against the stock way, in CPU time: npx tsx test/bench/saved-room.ts [entities]
import { deepStrictEqual } from 'node:assert';
import { Encoder, schema, t } from '@colyseus/schema';
import { captureGraph } from '../../server/host/saved-room/capture-graph.ts';
import { Classes } from '../../server/host/saved-room/classes.ts';
import { Hydration } from '../../server/host/saved-room/hydrate-graph.ts';
import { packBody, unpackBody } from '../../server/persistence/tide-file.ts';
import { random, randomInt } from '../../shared/math/random.ts';

const ENTITIES = Number(process.argv[2] ?? 700);
const ROUNDS = 15;
const REPEATS = Math.ceil(50_000 / ENTITIES);

const place = { kind: t.string(), x: t.number(), y: t.number(), health: t.uint16(), maxHealth: t.uint16() };
const Enemy = schema({ ...place, speed: t.number(), target: t.string(), enraged: t.boolean() }, 'Enemy');
const Structure = schema({ ...place, level: t.uint8(), owner: t.string() }, 'Structure');
const State = schema({ tick: t.uint32(), enemies: t.map(Enemy), structures: t.map(Structure) }, 'State');

/** As in a room, where every object that enters the state is registered with its encoder. */
const liveState = () => new Encoder(new State()).state;

const seeded = { rng: 1 };
const state = liveState();
state.tick = 12_345;
for (let id = 0; id < ENTITIES; id++) {
  const health = { health: randomInt(seeded, 1, 500), maxHealth: 500 };
  if (id % 7 < 2) {
    const at = { x: random(seeded) * 120, y: random(seeded) * 120 };
    const chase = { speed: 1.5, target: `s${id + 2}`, enraged: id % 3 === 0 };
    state.enemies.set(`e${id}`, new Enemy({ kind: 'crab', ...at, ...health, ...chase }));
  } else {
    const at = { x: randomInt(seeded, 0, 119), y: randomInt(seeded, 0, 119) };
    state.structures.set(
      `s${id}`,
      new Structure({ kind: 'wall', ...at, ...health, level: 1, owner: 'Xk3_9fQa1' }),
    );
  }
}

const classes = new Classes(State);
const ours = {
  capture: () => packBody(captureGraph({ state }, { classes })),
  hydrate(packed) {
    const loaded = liveState();
    const hydration = new Hydration(unpackBody(packed), classes);
    hydration.fillState(['state'], loaded);
    return hydration.root().state;
  },
};
const stock = {
  capture: () => JSON.stringify(state.toJSON()),
  hydrate: (text) => liveState().restore(JSON.parse(text)),
};

function cpuMs(work) {
  const before = process.cpuUsage();
  for (let count = 0; count < REPEATS; count++) work();
  const { user, system } = process.cpuUsage(before);
  return (user + system) / 1000 / REPEATS;
}

const median = (values) => values.sort((a, b) => a - b)[values.length >> 1];

for (const way of [ours, stock]) deepStrictEqual(way.hydrate(way.capture()).toJSON(), state.toJSON());
console.log(`${ENTITIES} entities, CPU ms, median of ${ROUNDS} alternating rounds of ${REPEATS}`);
for (const step of ['capture', 'hydrate']) {
  const ways = [stock, ours].map((way) => ({ run: way[step], saved: way.capture(), times: [] }));
  for (let round = 0; round < ROUNDS; round++) {
    for (const { run, saved, times } of ways) times.push(cpuMs(() => run(saved)));
  }
  const [theirs, mine] = ways.map(({ times }) => median(times));
  console.log(
    `${step}: stock ${theirs.toFixed(3)}, SavedRoom ${mine.toFixed(3)}, ${(theirs / mine).toFixed(2)}x`,
  );
}
