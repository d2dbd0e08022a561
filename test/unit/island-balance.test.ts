// A few seeds of what `npm run balance` measures over twenty.
import { describe, expect, test } from 'vitest';
import { playCampaign } from '../support/island-campaign.ts';

const campaigns = (count, setup) =>
  Array.from({ length: count }, (_, index) => playCampaign({ ...setup, seed: index + 1 }));
const wins = (games) => games.filter(({ outcome }) => outcome === 'won').length;

describe.each([1, 4])('with %i playing', (players) => {
  test('doing nothing loses by night 2, even on easy', () => {
    for (const { outcome, night } of campaigns(3, { style: 'idle', difficulty: 'easy', players })) {
      expect([outcome, night <= 2]).toEqual(['lost', true]);
    }
  });

  test('walling the crystal in loses', () => {
    const games = campaigns(2, { style: 'waller', difficulty: 'medium', players });
    expect(games.map(({ outcome }) => outcome)).toEqual(['lost', 'lost']);
    for (const { world } of games) expect(world.structures.length + world.losses).toBeGreaterThan(24);
  });

  test.each(['easy', 'medium'])('a sensible builder wins most %s campaigns', (difficulty) => {
    expect(wins(campaigns(3, { style: 'builder', difficulty, players }))).toBeGreaterThanOrEqual(2);
  });

  test('and wins some hard ones but not all', () => {
    expect(wins(campaigns(6, { style: 'builder', difficulty: 'hard', players }))).toSatisfy(
      (won) => won > 0 && won < 6,
    );
  });
});
