// What a snapshot costs the tick, and how large it is, against the stock room's JSON.

import { capture, requireSavable, seal } from '../../dist/server/define-game/snapshot.js';
import { island } from '../../dist/server/games/island/index.js';
import { figure } from '../../dist/server/loadtest/wording.js';
import { random } from '../../dist/shared/math/random.js';
import { spreadOf } from './spread.ts';
import { newPlayer } from './stock/rules.mjs';
import { advance, newState, Player } from './stock/state.mjs';
import { FULL_JOURNAL_TICKS, played } from './worlds.ts';

/** The median, with a tick before each try, as in play. */
function medianMs(repeats, tick, action) {
  const times = Array.from({ length: repeats }, () => {
    const prepared = tick();
    const started = performance.now();
    action(prepared);
    return performance.now() - started;
  });
  return spreadOf(times).median;
}

function stockFigures({ scenario, players, seed, repeats }) {
  const dice = { rng: seed };
  const roll = () => random(dice);
  const state = newState(scenario, roll);
  for (let place = 1; place <= players; place++)
    state.players.set(`p${place}`, new Player(newPlayer(`p${place}`)));
  for (let tick = 0; tick < FULL_JOURNAL_TICKS; tick++) advance(state, roll);
  const json = () => JSON.stringify(state.toJSON());
  return {
    entities: state.enemies.size + state.structures.size + state.obstacles.size,
    captureMs: medianMs(repeats, () => advance(state, roll), json),
    bytes: Buffer.byteLength(json()),
  };
}

async function ourFigures(settings) {
  const run = played(settings);
  const captureNow = () => capture(island, run.state);
  const { enemies, structures, obstacles } = run.world;
  return {
    entities: enemies.length + structures.length + obstacles.length,
    captureMs: medianMs(settings.repeats, () => run.step(), captureNow),
    checkMs: medianMs(settings.repeats, captureNow, (captured) => requireSavable(island, captured)),
    bytes: (await seal(island, captureNow())).length,
  };
}

export async function snapshot(settings) {
  if (!['siege', 'horde'].includes(settings.scenario))
    throw new Error('The stock room has only siege and horde');
  const [stock, ours] = [stockFigures(settings), await ourFigures(settings)];
  const row = (title, field) => [
    title,
    ...[stock[field], ours[field], stock[field] && stock[field] / ours[field]].map(figure),
  ];
  return {
    title: `A snapshot of ${settings.scenario}, median of ${settings.repeats}`,
    heads: ['Figure', 'Stock room', 'Tidekeep', 'Ratio'],
    rows: [
      row('Entities', 'entities'),
      row('Capture, ms', 'captureMs'),
      row('Checking that it will load, ms', 'checkMs'),
      row('Stored bytes', 'bytes'),
    ],
    data: { stock, ours },
    faults: Math.abs(stock.entities - ours.entities) > 1 ? ['The two worlds are not of one size'] : [],
  };
}
