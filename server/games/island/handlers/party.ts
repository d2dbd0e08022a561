import { phaseAt } from '../../../../shared/island/clock.ts';
import type { InputOf } from '../../../../shared/island/commands.ts';
import { strangerRules } from '../../../../shared/island/content.ts';
import type { IslandEvent } from '../../../../shared/island/events.ts';
import { islandLimits } from '../../../../shared/island/limits.ts';
import { isCarried, mayVoteOn, tallyVotes } from '../../../../shared/island/party.ts';
import { hasNoOwner, isColourTaken, keepersOf, noteActive, strangerOf } from '../players.ts';
import { unseat } from '../seats.ts';
import { heedCalls } from '../systems/day-cycle.ts';
import type { Player, World } from '../world.ts';
import { anyTime, inPlay } from './handler.ts';

/** The allowance comes back with ticks, which stand still in a pause, so a pause has a deeper one. */
const PAUSED_BURSTS = 8;

/** Counts one more line against the player's allowance, unless that is used up. */
function takeWord(world: World, player: Player, paused: boolean): boolean {
  const isStranger = strangerOf(world, player.id) !== undefined;
  const everyTicks = islandLimits.talkEveryTicks * (isStranger ? strangerRules.talkSlowdown : 1);
  const allowed = islandLimits.talkBurst * everyTicks;
  const owed = Math.max(0, player.quietTick - world.tick) + everyTicks;
  if (owed > (paused && !isStranger ? allowed * PAUSED_BURSTS : allowed)) return false;
  player.quietTick = world.tick + owed;
  noteActive(world, player);
  return true;
}

const say = <Input>(eventOf: (character: string, input: Input) => IslandEvent) =>
  anyTime<Input>((world, player, input, { paused, emit }) => {
    if (!takeWord(world, player, paused)) return 'too_fast';
    emit(eventOf(player.id, input));
  });

export const chat = say<InputOf<'chat'>>((character, { text }) => ({ type: 'chat', character, text }));
export const ping = say<InputOf<'ping'>>((character, { tile }) => ({ type: 'ping', character, tile }));

export const colour = anyTime<InputOf<'colour'>>((world, player, input) => {
  if (isColourTaken(world, player, input.colour)) return 'colour_taken';
  player.colour = input.colour;
});

/** Only a call brings the night. If a departure did, a friend who reloads the page would end the day. */
export const callNight = inPlay((world, player) => {
  const phase = phaseAt(world.clock, world.tick);
  if (phase === 'dusk' || phase === 'night') return 'not_day';
  player.callsNight = true;
  heedCalls(world);
});

export const takeBackCall = anyTime((_world, player) => {
  player.callsNight = false;
});

export const voteOut = anyTime<InputOf<'voteOut'>>((world, player, { character, vote }, context) => {
  const keepers = keepersOf(world);
  const [voter, target] = [player.id, character].map((id) => keepers.find((keeper) => keeper.id === id));
  const stranger = strangerOf(world, character);
  if (!voter || !target || voter === target || !stranger || stranger.visitor) return 'no_vote';
  if (vote === stranger.voters.includes(player.id)) return;
  if (!vote) {
    stranger.voters = stranger.voters.filter((id) => id !== player.id);
    return;
  }
  if (!mayVoteOn(voter, target, world.tick)) return 'too_new';
  // Each vote is a line in everyone's chat.
  if (!takeWord(world, player, context.paused)) return 'too_fast';
  stranger.voters.push(player.id);
  const tally = tallyVotes(keepers, target, world.tick);
  if (isCarried(tally)) unseat(world, context, stranger, 'voted');
  else context.emit({ type: 'vote', character: player.id, target: character, ...tally });
});

export const goEndless = anyTime((world, player, _input, { checkpoint, clearAlarm }) => {
  if (world.outcome !== 'won') return 'not_won';
  if (strangerOf(world, player.id)?.visitor) return 'not_host';
  if (hasNoOwner(world)) clearAlarm('end');
  world.outcome = 'playing';
  world.days = 0;
  // A retry goes to the newest checkpoint, and the last dawn's is from before the win.
  checkpoint('Start of endless mode');
});
