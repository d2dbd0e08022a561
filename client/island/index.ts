import { decodePreview } from '../../shared/island/preview.ts';
import type { GameClient } from '../ui/game-client.ts';
import { drawChart } from './chart.ts';
import { itemKeys, structureKeyRange } from './input/keys.ts';
import { requireGraphics } from './render/graphics.ts';

async function loadScreens() {
  requireGraphics();
  return import('./screen.tsx');
}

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
    { keys: 'Space', does: 'Build what you picked, or else swing' },
    { keys: structureKeyRange, does: 'Pick what to build' },
    { keys: 'I J K L', does: 'Choose where, without a mouse' },
    { keys: 'Q', does: 'Take or change weapon' },
    { keys: 'R', does: 'Rotate' },
    { keys: 'E', does: 'Select what is nearest' },
    { keys: 'U F Del', does: 'Upgrade, repair or sell it' },
    { keys: 'B', does: 'Shop' },
    { keys: Object.values(itemKeys).join(' '), does: 'Potion, clock, bed' },
    { keys: 'N', does: 'Call the night early, or take that back' },
    { keys: 'G', does: 'Ping' },
    { keys: 'Enter', does: 'Chat' },
    { keys: 'T', does: 'Players: mute or vote' },
    { keys: 'M', does: 'Mute' },
    { keys: 'Wheel', does: 'Zoom' },
  ],
  touchControls: [
    { keys: 'Stick', does: 'Walk' },
    { keys: 'Round button', does: 'Hold to gather or fight' },
    { keys: 'Hotbar', does: 'Pick what to build, then tap or drag on the ground' },
    { keys: 'Tap a structure', does: 'Upgrade, repair or sell it' },
    { keys: 'Weapon', does: 'Stop building, or change weapon' },
    { keys: 'Chest', does: 'Shop' },
    { keys: 'Potion, clock, bed', does: 'Use it' },
    { keys: 'Arrows by the clock', does: 'Call the night early, or take that back' },
    { keys: 'Map', does: 'Ping' },
    { keys: 'Speech bubble', does: 'Chat' },
    { keys: 'Two heads', does: 'Players: mute or vote' },
    { keys: 'Magnifier', does: 'Zoom' },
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
  loadScreen: async () => (await loadScreens()).IslandScreen,
  loadWatchScreen: async () => (await loadScreens()).IslandWatchScreen,
};
