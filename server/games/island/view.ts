import { enemyStat } from '../../../shared/island/content.ts';
import { STEPS_PER_TICK } from '../../../shared/island/movement.ts';
import { IslandView } from '../../../shared/island/view.ts';
import { mirrorInto } from '../../define-game/game-api.ts';
import type { Cache } from './cache/cache.ts';
import { attackOf, defenceOf, ownedBy } from './players.ts';
import { isWalking } from './systems/walking.ts';
import type { Stranger, World } from './world.ts';

const NOBODY: readonly Stranger[] = [];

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
