// All that a save costs the main thread, and how large it is, against the stock room's JSON.
import { capture, requireSavable, seal } from '../../dist/server/define-game/snapshot.js';
import { island } from '../../dist/server/games/island/index.js';
import { figure } from '../../dist/server/loadtest/wording.js';
import { random } from '../../dist/shared/math/random.js';
import { spreadOf } from './spread.ts';
import { plain } from './stock/plain-game.mjs';
import { newPlayer } from './stock/rules.mjs';
import { advance, newState, Player } from './stock/state.mjs';
import { FULL_JOURNAL_TICKS, played } from './worlds.ts';

function stockSide({ scenario, players, seed }) {
  const dice = { rng: seed };
  const roll = () => random(dice);
  const state = newState(scenario, roll);
  for (let place = 1; place <= players; place++)
    state.players.set(`p${place}`, new Player(newPlayer(`p${place}`)));
  for (let tick = 0; tick < FULL_JOURNAL_TICKS; tick++) advance(state, roll);
  const save = () => JSON.stringify(state.toJSON());
  return {
    title: 'Stock room',
    entities: state.enemies.size + state.structures.size + state.obstacles.size,
    tick: () => advance(state, roll),
    save,
    bytes: async () => Buffer.byteLength(save()),
  };
}

function gameSide(title, game, settings) {
  const run = played(settings, game);
  const { enemies, structures, obstacles } = run.world;
  return {
    title,
    entities: enemies.length + structures.length + obstacles.length,
    tick: () => run.step(),
    save: () => requireSavable(game, capture(game, run.state)),
    bytes: async () => (await seal(game, capture(game, run.state))).length,
  };
}

export async function snapshot(settings) {
  if (!['siege', 'horde'].includes(settings.scenario))
    throw new Error('Only siege and horde are on every side');
  const sides = [
    stockSide(settings),
    gameSide('Plain', plain, settings),
    gameSide('Island', island, settings),
  ];
  const times = sides.map(() => []);
  // The sides take turns, so that a change in the machine's load falls on all. A tick comes before each save.
  for (let round = 0; round < settings.repeats; round++) {
    for (const [index, { tick, save }] of sides.entries()) {
      tick();
      const started = performance.now();
      save();
      times[index].push(performance.now() - started);
    }
  }
  const results = [];
  for (const [index, { title, entities, bytes }] of sides.entries())
    results.push({ title, entities, saveMs: spreadOf(times[index]).median, bytes: await bytes() });
  const [stock] = results;
  const row = (title, of) => [title, ...results.map(of).map(figure)];
  return {
    title: `A snapshot of ${settings.scenario}, median of ${settings.repeats}`,
    heads: ['Figure', ...results.map(({ title }) => title)],
    rows: [
      row('Entities', ({ entities }) => entities),
      row('Capturing it and checking that it will load, ms', ({ saveMs }) => saveMs),
      row('Times less', ({ saveMs }) => stock.saveMs / saveMs),
      row('Stored bytes', ({ bytes }) => bytes),
    ],
    data: { results },
    faults: results.some(({ entities }) => Math.abs(entities - stock.entities) > 1)
      ? ['The worlds are not of one size']
      : [],
  };
}
