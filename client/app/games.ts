import { arcadeClient } from '../arcade/index.ts';
import { islandClient } from '../island/index.ts';
import type { GameClient } from '../ui/game-client.ts';

/** Every game that this page can show. "Play" starts the first that the server hosts. */
export const gameClients: GameClient[] = [islandClient, arcadeClient];
