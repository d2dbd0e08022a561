// All that a game needs from the host. Our own games import nothing else of it.
export { pick, random, randomInt, type Seeded } from '../../shared/math/random.ts';
export { TidekeepError } from '../../shared/protocol/errors.ts';
export { typedText } from '../../shared/protocol/text.ts';
export { secondsToTicks, TICK_MS, TICKS_PER_SECOND } from '../../shared/protocol/time.ts';
export type { Migration } from '../storage/migrations.ts';
export { validate } from '../storage/validate.ts';
export {
  type Bot,
  type CommandContext,
  type CommandOf,
  type Context,
  defineGame,
  type Game,
  type GameDefinition,
  type Refused,
  refuse,
} from './define-game.ts';
export { type Mirrored, type MirrorOptions, mirror, mirrorInto, type Projection } from './mirror.ts';
export type { ForeignWorld, SaveFile, SaveFormat } from './save-format.ts';
export type { Role } from './seating.ts';
export { syncMap } from './sync-map.ts';
export { ListChanges } from './view/list-changes.ts';
export type { Mine } from './view/mine.ts';
