import type { ArcadeSummary } from '../../shared/arcade/card.ts';
import type { GameClient } from '../ui/game-client.ts';
import { drawThumbnail } from './thumbnail.ts';

const difficultyLabels = { easy: 'Easy', medium: 'Medium', hard: 'Hard' };

function progressOf({ phase, level, secondsLeft }: ArcadeSummary): string {
  if (phase === 'won') return 'Won';
  if (phase === 'lost') return `Wrecked in level ${level}`;
  return phase === 'playing' ? `Level ${level}, ${secondsLeft} s left` : `Start of level ${level}`;
}

export const arcadeClient: GameClient = {
  id: 'arcade',
  title: 'Arcade',
  tagline: 'Dodge everything for 60 seconds. Then do it four more times.',
  options: [
    {
      key: 'difficulty',
      label: 'Difficulty',
      values: Object.entries(difficultyLabels).map(([value, label]) => ({ value, label })),
    },
  ],
  controls: [
    { keys: 'WASD or arrows', does: 'Steer' },
    { keys: 'Drag', does: 'Steer by touch or mouse' },
    { keys: 'Enter', does: 'Ready, or try again' },
  ],
  touchControls: [{ keys: 'Drag anywhere', does: 'Steer' }],
  describe(given) {
    const summary = given as ArcadeSummary;
    const coins = summary.players.reduce((sum, player) => sum + player.coins, 0);
    return [progressOf(summary), difficultyLabels[summary.difficulty], `${coins} coins`];
  },
  drawThumbnail,
  loadScreen: async () => (await import('./screen.tsx')).ArcadeScreen,
  loadWatchScreen: async () => (await import('./watch-screen.tsx')).ArcadeWatchScreen,
};
