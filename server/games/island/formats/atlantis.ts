import type { SaveFormat } from '../../../define-game/game-api.ts';
import type { World } from '../world.ts';
import { readAtlantis } from './read-atlantis.ts';
import { writeAtlantis } from './write-atlantis.ts';

/** The `Saves/` folder of Atlantis Sinks. */
export const atlantis: SaveFormat<World> = {
  id: 'atlantis',
  title: 'Atlantis Sinks folder',
  read: readAtlantis,
  write: writeAtlantis,
};
