import type { InputOf } from '../../../../shared/island/commands.ts';
import { steer } from '../systems/walking.ts';
import { anyTime, makeReady } from './handler.ts';

export const move = anyTime<InputOf<'move'>>((world, player, input) => {
  if (input.dx !== 0 || input.dy !== 0) makeReady(world, player);
  steer(world, player, input);
});

export const face = anyTime<InputOf<'face'>>((_world, player, { facing }) => {
  player.facing = facing;
});

export const act = anyTime<InputOf<'act'>>((world, player, { held, facing }) => {
  const owed = player.acting === 'pressed' || player.acting === 'tapped';
  player.facing = facing ?? player.facing;
  if (held) makeReady(world, player);
  if (held) player.acting = 'pressed';
  else player.acting = owed ? 'tapped' : 'no';
});
