import { setImmediate } from 'node:timers/promises';
import { Encoder } from '@colyseus/schema';
import { canonicalHash } from '../storage/canonical.ts';
import { asJournalled, type Command } from '../storage/journal.ts';
import type { Game } from './define-game.ts';
import { hostCommand, Simulation } from './simulation.ts';
import { capture, characterIds, createState, openSnapshot, seal } from './snapshot.ts';

const ROUNDS = 6;
const TICKS_PER_ROUND = 200;
const PLAYERS = 4;

/**
 * Has bots play, save and load a world that is never stored, so that the engine has compiled that code before
 * the first real load, which otherwise takes several times as long. It stops as soon as there is real work.
 * Only for rules that are known to end: nothing here would park a world that hangs.
 */
export async function warmUp(game: Game, scenario: string, isIdle: () => boolean): Promise<void> {
  if (!isIdle()) return;
  const characters = characterIds(game).slice(0, PLAYERS);
  const bots = characters.map((character, seed) => ({ character, play: game.bot?.({ character, seed }) }));
  let state = createState(game, { seed: 1, scenario });
  for (let round = 0; round < ROUNDS && isIdle(); round++) {
    ({ state } = await openSnapshot(game, await seal(game, capture(game, state))));
    const simulation = new Simulation(game, state);
    const view = new game.view();
    simulation.project(view);
    const encoder = new Encoder(view);
    encoder.discardChanges();
    let commands = characters.map((character) => hostCommand.join(character, character));
    for (let tick = 0; tick < TICKS_PER_ROUND && isIdle(); tick++) {
      simulation.runFrame(asJournalled(commands));
      simulation.project(view);
      encoder.encode();
      encoder.discardChanges();
      commands = bots.flatMap(({ character, play }) =>
        (play?.(view) ?? []).map(
          ([type, input]): Command => [character, type, game.commands[type].parse(input)],
        ),
      );
      await setImmediate();
    }
    canonicalHash(state.world);
  }
}
