import { expect, test } from 'vitest';
import { draftImport } from '../../server/accounts/worlds.ts';
import { capture, openState, reopen, seal } from '../../server/define-game/snapshot.ts';
import { games } from '../../server/games/index.ts';
import { runGame } from '../../server/testing/run-game.ts';
import { limits } from '../../shared/protocol/limits.ts';
import { fullArcade, fullIsland } from '../support/fullest.ts';

const [island, arcade] = games;

/** A night on the island, about to bring its wave, with one of everything. */
function smallIsland() {
  const state = fullIsland(1);
  const { clock } = state.world;
  clock.offsetMs = clock.dawnMs + clock.dayMs + clock.duskMs - 100;
  return state;
}

/** A level about to end and pay out, or a shop about to close and set up the next. */
function smallArcade(phase) {
  const state = fullArcade(2);
  Object.assign(state.world, { phase, ticksLeft: 10 });
  return state;
}

const pathsOfNumbers = (value, path = []) =>
  typeof value === 'object' && value !== null
    ? Object.entries(value).flatMap(([key, item]) =>
        Number(key) > 0 ? [] : pathsOfNumbers(item, [...path, key]),
      )
    : typeof value === 'number'
      ? [path]
      : [];

function withNumber(state, path, number) {
  const copy = structuredClone(state);
  path.slice(0, -1).reduce((holder, key) => holder[key], copy.world)[path.at(-1)] = number;
  return copy;
}

/** The state with that number as far towards `bound` as an import may have it. */
function stretched(game, state, path, bound) {
  const passes = (number) => {
    try {
      return openState(game, 1, withNumber(state, path, number)).world.tick <= limits.importedTick;
    } catch {
      return false;
    }
  };
  let good = Math.trunc(path.reduce((holder, key) => holder[key], state.world));
  for (let stride = bound; Math.abs(stride) >= 1; stride /= 2) if (passes(good + stride)) good += stride;
  return withNumber(state, path, good);
}

function playOn(game, state, ticks) {
  const run = runGame(game, { state });
  run.addBot('p1');
  run.join('p8');
  for (let count = 0; count < ticks; count += 20) {
    run.run(20);
    reopen(game, capture(game, run.state));
  }
  return run;
}

test.each([
  ['island', island, smallIsland()],
  ['arcade', arcade, smallArcade('playing')],
  ["arcade's shop", arcade, smallArcade('shop')],
])(
  'the %s plays on and saves with any one number at either end of what can be imported',
  (_id, game, state) => {
    const paths = pathsOfNumbers(state.world);
    expect(paths.length).toBeGreaterThan(30);
    const faults = paths.flatMap((path) =>
      [2 ** 52, -(2 ** 52)].flatMap((bound) => {
        try {
          playOn(game, stretched(game, state, path, bound), 40);
          return [];
        } catch (error) {
          return [`${path.join('.')}: ${error.message}`];
        }
      }),
    );
    expect(faults).toEqual([]);
  },
);

test.each([
  ['island', island, fullIsland],
  ['arcade', arcade, fullArcade],
])('an %s is refused on import, or plays on, when its players and characters disagree', (_id, game, full) => {
  const spoilers = [
    ({ world }) => void Object.assign(world.players[7], { id: 'p9' }),
    (state) => void Object.assign(state, { characters: [] }),
    (state) => {
      state.world.players = [];
      for (const character of state.characters) character.present = true;
    },
  ];
  for (const spoil of spoilers) {
    const state = full(8);
    spoil(state);
    try {
      openState(game, 1, state);
    } catch (error) {
      expect(error.code).toBe('save_invalid');
      continue;
    }
    const run = runGame(game, { state });
    for (const { id } of state.characters) run.leave(id);
    run.step();
    expect(playOn(game, run.state, 20).world.tick).toBeGreaterThan(0);
  }
});

test.each(games)('an import of $id at too late a tick is refused', async (game) => {
  const { state } = runGame(game);
  state.world.tick = limits.importedTick + 1;
  const bytes = await seal(game, capture(game, state));
  await expect(draftImport(games, [{ path: '', bytes }])).rejects.toMatchObject({ code: 'too_large' });
});
