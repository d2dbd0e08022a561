import { type RefusalCode, refusals } from '../../../../shared/island/refusals.ts';
import { type Refused, refuse } from '../../../define-game/game-api.ts';
import type { IslandCommandContext } from '../cache/cache.ts';
import { noteActive, playerOf } from '../players.ts';
import type { Player, World } from '../world.ts';

/** Returns why it changed nothing, or nothing if it was done. */
export type Rule<Input> = (
  world: World,
  player: Player,
  input: Input,
  context: IslandCommandContext,
) => RefusalCode | undefined;

/** From now on enemies go for the player. */
export function makeReady(world: World, player: Player): void {
  player.ready = true;
  noteActive(world, player);
}

/** A command that a player can give at any time. */
export const anyTime =
  <Input>(rule: Rule<Input>) =>
  (world: World, input: Input, context: IslandCommandContext): Refused | undefined => {
    const player = playerOf(world, context.character);
    if (!player?.present) return refuse('absent', 'That character is not here');
    const code = rule(world, player, input, context);
    if (code) return refuse(code, refusals[code]);
  };

/** A command for the living, while time runs. */
export const inPlay = <Input>(rule: Rule<Input>) =>
  anyTime<Input>((world, player, input, context) => {
    if (context.paused) return 'paused';
    if (world.outcome !== 'playing') return 'over';
    if (player.health === 0) return 'dead';
    const code = rule(world, player, input, context);
    if (!code) makeReady(world, player);
    return code;
  });
