import { enemyStat, itemKinds } from '../../../shared/island/content.ts';
import { STEPS_PER_TICK } from '../../../shared/island/movement.ts';
import { IslandView } from '../../../shared/island/view.ts';
import { mirrorInto } from '../../define-game/game-api.ts';
import type { Cache } from './cache/cache.ts';
import { attackOf, defenceOf } from './players.ts';
import { isWalking } from './systems/walking.ts';
import type { Player, Stranger, World } from './world.ts';

const NOBODY: readonly Stranger[] = [];

function ownedBy({ weapons, armour, items }: Player): Record<string, number> {
  const owned: Record<string, number> = {};
  for (const weapon of weapons) owned[weapon] = 1;
  for (const piece of armour) owned[piece] = 1;
  for (const item of itemKinds) if (items[item] > 0) owned[item] = items[item];
  return owned;
}

export const islandView = mirrorInto<World, IslandView, Cache>(IslandView, {
  scenario: ({ scenario }) => scenario ?? '',
  strangers: ({ strangers }) => strangers ?? NOBODY,
  wave: { boss: ({ bossTier }) => bossTier > 0 },
  players: {
    seq: ({ walk }) => walk.seq,
    stepOrigin: ({ walk }, { tick }) => (isWalking(walk) ? tick * STEPS_PER_TICK - walk.steps : 0),
    attack: attackOf,
    defence: defenceOf,
    weapon: ({ weapon }) => weapon ?? '',
    owned: ownedBy,
  },
  enemies: {
    $changes: ({ changes }) => changes.enemies,
    maxHealth: (enemy) => enemyStat(enemy, 'health'),
  },
  structures: { $key: 'tile', $changes: ({ changes }) => changes.structures },
  obstacles: { $key: 'tile', $changes: ({ changes }) => changes.obstacles },
});
