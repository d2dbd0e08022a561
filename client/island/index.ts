import { decodePreview } from '../../shared/island/preview.ts';
import type { GameClient } from '../ui/game-client.ts';
import { drawChart } from './chart.ts';
import { itemKeys, structureKeyRange } from './input/keys.ts';

export const islandClient: GameClient = {
  id: 'island',
  title: 'Island',
  tagline: 'Gather by day, build, and keep the crystal alive through the night.',
  options: [
    {
      key: 'difficulty',
      label: 'Difficulty',
      initial: 'medium',
      values: [
        { value: 'easy', label: 'Easy' },
        { value: 'medium', label: 'Medium' },
        { value: 'hard', label: 'Hard' },
      ],
    },
    {
      key: 'endless',
      label: 'Mode',
      values: [
        { value: false, label: 'Campaign' },
        { value: true, label: 'Endless' },
      ],
    },
  ],
  controls: [
    { keys: 'W A S D', does: 'Walk' },
    { keys: 'Click', does: 'Gather, fight, build or select' },
    { keys: 'Space', does: 'Swing at what is nearest' },
    { keys: structureKeyRange, does: 'Pick what to build' },
    { keys: 'Q', does: 'Take or change weapon' },
    { keys: 'R', does: 'Rotate' },
    { keys: 'E', does: 'Select what is nearest' },
    { keys: 'B', does: 'Shop' },
    { keys: Object.values(itemKeys).join(' '), does: 'Potion, clock, bed' },
    { keys: 'N', does: 'Call the night early' },
    { keys: 'G', does: 'Ping' },
    { keys: 'Enter', does: 'Chat' },
    { keys: 'M', does: 'Mute' },
    { keys: 'Wheel', does: 'Zoom' },
  ],
  describe(summary) {
    const { day, phase, outcome, crystal } = summary as {
      day: number;
      phase: string;
      outcome?: string;
      crystal: { health: number };
    };
    const when = phase === 'night' ? `Night ${day}` : phase === 'day' ? `Day ${day}` : `Day ${day}, ${phase}`;
    const state = crystal.health === 0 ? 'Crystal lost' : `Crystal ${Math.ceil(crystal.health)}`;
    return outcome === 'won' ? ['Victory', when, state] : [when, state];
  },
  drawThumbnail(canvas, preview) {
    const context = canvas.getContext('2d');
    if (context) drawChart(context, decodePreview(preview));
  },
  loadScreen: async () => (await import('./screen.tsx')).IslandScreen,
};
