import { phaseAt } from '../../../../shared/island/clock.ts';
import type { InputOf } from '../../../../shared/island/commands.ts';
import type { IslandEvent } from '../../../../shared/island/events.ts';
import { islandLimits } from '../../../../shared/island/limits.ts';
import { isColourTaken } from '../players.ts';
import { skipToDusk } from '../systems/day-cycle.ts';
import { anyTime, inPlay } from './handler.ts';

/** The allowance comes back with ticks, which stand still in a pause, so a pause has a deeper one. */
const PAUSED_BURSTS = 8;

const say = <Input>(eventOf: (character: string, input: Input) => IslandEvent) =>
  anyTime<Input>((world, player, input, { paused, emit }) => {
    const { talkBurst, talkEveryTicks } = islandLimits;
    const allowed = talkBurst * talkEveryTicks;
    const owed = Math.max(0, player.quietTick - world.tick) + talkEveryTicks;
    if (owed > (paused ? allowed * PAUSED_BURSTS : allowed)) return 'too_fast';
    player.quietTick = world.tick + owed;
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
  if (world.players.every(({ callsNight, present }) => callsNight || !present)) skipToDusk(world);
});

export const takeBackCall = anyTime((_world, player) => {
  player.callsNight = false;
});

export const goEndless = anyTime((world, _player, _input, { checkpoint }) => {
  if (world.outcome !== 'won') return 'not_won';
  world.outcome = 'playing';
  world.days = 0;
  // A retry goes to the newest checkpoint, and the last dawn's is from before the win.
  checkpoint('Start of endless mode');
});
