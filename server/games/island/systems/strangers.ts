import { strangerRules } from '../../../../shared/island/content.ts';
import { isCarried, type Keeper, tallyVotes } from '../../../../shared/island/party.ts';
import { TICKS_PER_SECOND } from '../../../define-game/game-api.ts';
import type { IslandContext } from '../cache/cache.ts';
import { hasNoOwner, keepersOf, playerOf, takesPart } from '../players.ts';
import { unseat } from '../seats.ts';
import type { Stranger, World } from '../world.ts';
import { heedCalls } from './day-cycle.ts';
import { easeWave } from './waves.ts';

/** A vote can come to be carried by others leaving or falling idle. */
function isVotedOut(world: World, { id, voters }: Stranger): boolean {
  if (voters.length < strangerRules.fewestVotes) return false;
  const keepers = keepersOf(world);
  return isCarried(tallyVotes(keepers, keepers.find((keeper) => keeper.id === id) as Keeper, world.tick));
}

function tend(world: World, context: IslandContext, stranger: Stranger): void {
  const stillTicks = world.tick - stranger.activeTick;
  if (isVotedOut(world, stranger)) unseat(world, context, stranger, 'voted');
  else if (world.outcome !== 'playing') return;
  else if (!stranger.idle && stillTicks >= strangerRules.idleTicks) {
    stranger.idle = true;
    heedCalls(world);
  } else if (!playerOf(world, stranger.id)?.present) {
    if (stillTicks >= strangerRules.absentTicks) unseat(world, context, stranger, 'absent');
  } else if (stillTicks >= strangerRules.unusedTicks) {
    // With nobody else playing, they are in nobody's way.
    if (world.players.some((player) => takesPart(world, player))) unseat(world, context, stranger, 'idle');
  }
}

/** Once a second, sees to it that no stranger holds the others up by doing nothing, or by having gone. */
export function tendStrangers(world: World, context: IslandContext): void {
  const { strangers, tick, days, wave, outcome } = world;
  if (!strangers?.length || tick % TICKS_PER_SECOND !== 0) return;
  for (const stranger of strangers) tend(world, context, stranger);
  easeWave(world);
  // A newcomer in the campaign's last night would see little but its end.
  if (hasNoOwner(world)) context.setOpen(outcome === 'playing' && (days === 0 || wave.day < days));
}
