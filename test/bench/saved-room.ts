// SavedRoom's capture and hydrate against the stock way, in CPU time.
import { isDeepStrictEqual } from 'node:util';
import { Encoder, schema, t } from '@colyseus/schema';
import { figure } from '../../dist/server/loadtest/wording.js';
import { captureGraph } from '../../dist/server/saved-room/graph/capture-graph.js';
import { Classes } from '../../dist/server/saved-room/graph/classes.js';
import { Hydration } from '../../dist/server/saved-room/graph/hydrate-graph.js';
import { packBody, unpackBody } from '../../dist/server/storage/tide-file.js';
import { random, randomInt } from '../../dist/shared/math/random.js';
import { spreadOf } from './spread.ts';

/** Enough work for the CPU clock to time. */
const ENTITIES_PER_ROUND = 50_000;

const place = { kind: t.string(), x: t.number(), y: t.number(), health: t.uint16(), maxHealth: t.uint16() };
const Enemy = schema({ ...place, speed: t.number(), target: t.string(), enraged: t.boolean() }, 'Enemy');
const Structure = schema({ ...place, level: t.uint8(), owner: t.string() }, 'Structure');
const State = schema({ tick: t.uint32(), enemies: t.map(Enemy), structures: t.map(Structure) }, 'State');

/** As in a room, where every object that enters the state is registered with its encoder. */
const liveState = () => new Encoder(new State()).state;

function filledState({ entities, seed }) {
  const dice = { rng: seed };
  const state = liveState();
  state.tick = 12_345;
  for (let id = 0; id < entities; id++) {
    const health = { health: randomInt(dice, 1, 500), maxHealth: 500 };
    if (id % 7 < 2) {
      const at = { x: random(dice) * 120, y: random(dice) * 120 };
      const chase = { speed: 1.5, target: `s${id + 2}`, enraged: id % 3 === 0 };
      state.enemies.set(`e${id}`, new Enemy({ kind: 'crab', ...at, ...health, ...chase }));
    } else {
      const at = { x: randomInt(dice, 0, 119), y: randomInt(dice, 0, 119) };
      const built = { level: 1, owner: 'Xk3_9fQa1' };
      state.structures.set(`s${id}`, new Structure({ kind: 'wall', ...at, ...health, ...built }));
    }
  }
  return state;
}

const classes = new Classes(State);
const ours = {
  capture: (state) => packBody(captureGraph({ state }, { classes })),
  hydrate(packed) {
    const hydration = new Hydration(unpackBody(packed), classes);
    hydration.fillState(['state'], liveState());
    return hydration.root().state;
  },
};
const stock = {
  capture: (state) => JSON.stringify(state.toJSON()),
  hydrate: (text) => liveState().restore(JSON.parse(text)),
};

function cpuMs(times, work) {
  const before = process.cpuUsage();
  for (let count = 0; count < times; count++) work();
  const { user, system } = process.cpuUsage(before);
  return (user + system) / 1000 / times;
}

/** The two take turns, so that a change in the machine's load falls on both. */
function compare({ entities, repeats }, step, inputOf) {
  const times = Math.ceil(ENTITIES_PER_ROUND / entities);
  const ways = [stock, ours].map((way) => ({ run: way[step], input: inputOf(way), rounds: [] }));
  for (let round = 0; round < repeats; round++) {
    for (const { run, input, rounds } of ways) rounds.push(cpuMs(times, () => run(input)));
  }
  const [stockMs, oursMs] = ways.map(({ rounds }) => spreadOf(rounds).median);
  return { stockMs, oursMs };
}

export async function savedRoom(settings) {
  const state = filledState(settings);
  const loadsBack = (way) => isDeepStrictEqual(way.hydrate(way.capture(state)).toJSON(), state.toJSON());
  const faults = [ours, stock].every(loadsBack) ? [] : ['A loaded state differs from the one saved'];
  const capture = compare(settings, 'capture', () => state);
  const hydrate = compare(settings, 'hydrate', (way) => way.capture(state));
  const row = (title, { stockMs, oursMs }) => [title, ...[stockMs, oursMs, stockMs / oursMs].map(figure)];
  return {
    title: `A state of ${settings.entities} entities, median of ${settings.repeats} alternating rounds`,
    heads: ['CPU, ms', 'Stock room', 'SavedRoom', 'Ratio'],
    rows: [row('Capture', capture), row('Hydrate', hydrate)],
    data: { capture, hydrate },
    faults,
  };
}
