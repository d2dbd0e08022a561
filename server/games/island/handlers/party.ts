import { phaseAt } from '../../../../shared/island/clock.ts';
import type { InputOf } from '../../../../shared/island/commands.ts';
import type { IslandEvent } from '../../../../shared/island/events.ts';
import { islandLimits } from '../../../../shared/island/limits.ts';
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

export const colour = anyTime<InputOf<'colour'>>((_world, player, input) => {
  player.colour = input.colour;
});

export const callNight = inPlay((world, player) => {
  const phase = phaseAt(world.clock, world.tick);
  if (phase === 'dusk' || phase === 'night') return 'not_day';
  player.callsNight = true;
});

export const goEndless = anyTime((world, _player, _input, { cache }) => {
  if (world.outcome !== 'won') return 'not_won';
  world.outcome = 'playing';
  world.days = 0;
  cache.changes.island = true;
});
