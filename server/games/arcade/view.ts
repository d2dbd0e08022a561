import { skins } from '../../../shared/arcade/content.ts';
import { ArcadeView } from '../../../shared/arcade/view.ts';
import { mirrorInto } from '../../define-game/game-api.ts';
import { type FieldObject, hasAppeared, type World } from './world.ts';

// Timers are shown as deadlines, which do not change from tick to tick and so cost no bytes.
const endTick = ({ ticksLeft }: { ticksLeft: number }, { tick }: World) => tick + ticksLeft;
const appearTick = (object: FieldObject, { tick }: World) =>
  hasAppeared(object) ? 0 : tick + object.appearsInTicks;

export const arcadeView = mirrorInto<World, ArcadeView>(ArcadeView, {
  clock: (world) => ({ level: world.level, phase: world.phase, endTick: endTick(world, world) }),
  players: {
    effects: { endTick },
    health: ({ health }) => Math.ceil(health),
    ownedSkins: ({ ownedSkins }) => ownedSkins.reduce((bits, owned) => bits | (1 << skins.indexOf(owned)), 0),
    moveSequence: ({ move }) => move.sequence,
    moveTick: ({ move }) => move.tick,
  },
  enemies: { effects: { endTick }, appearTick },
  obstacles: { appearTick },
  powerUps: { appearTick },
});
