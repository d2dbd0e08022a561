// Players arriving and leaving.
import { COLOURS, GRACE_SECONDS } from '../../../shared/arcade/content.ts';
import { secondsToTicks } from '../../define-game/game-api.ts';
import { addEffect, newPlayer, type Player, type World } from './world.ts';

const allColours = Array.from({ length: COLOURS }, (_, colour) => colour);

/** An absent player keeps their colour. There are as many colours as seats. */
export const isColourFree = (world: World, ship: Player, colour: number): boolean =>
  world.players.every((other) => other === ship || other.colour !== colour);

const noKeysHeld = ({ tick }: World) => ({ x: 0, y: 0, sequence: 0, tick });

/** Gives a player time to see where the enemies are. A shield that lasts longer is kept. */
function giveGrace(world: World, ship: Player): void {
  const isShielded = ship.effects.some(
    ({ kind, ticksLeft }) => kind === 'TemporaryInvincible' && ticksLeft >= secondsToTicks(GRACE_SECONDS),
  );
  if (world.phase === 'playing' && ship.health > 0 && !isShielded)
    addEffect(ship, 'TemporaryInvincible', GRACE_SECONDS);
}

export function join(world: World, { id, name }: { id: string; name: string }): void {
  const known = world.players.find((player) => player.id === id);
  const ship = known ?? newPlayer(id, name, world.players.length);
  if (!known) world.players.push(ship);
  // An absent ship's `move` has the tick at which it left. A world that has stood still since then resumes exactly.
  const hasMissedPlay = !known || (!ship.present && ship.move.tick < world.tick);
  if (hasMissedPlay) giveGrace(world, ship);
  ship.colour = [ship.colour, ...allColours].find((each) => isColourFree(world, ship, each)) ?? ship.colour;
  // A second tab takes over without a leave, so the first tab's keys are let go here too.
  Object.assign(ship, { name, present: true, move: noKeysHeld(world) });
}

export function leave(world: World, character: string): void {
  // An imported save can name a character that has no ship.
  const ship = world.players.find(({ id }) => id === character);
  if (ship) Object.assign(ship, { present: false, move: noKeysHeld(world) });
}
