import { computed, type ReadonlySignal } from '@preact/signals';
import { crystalLevels, type StructureKind, structureTypes } from '../../shared/island/content.ts';
import { shortfall } from '../../shared/island/prices.ts';
import { remembered, settings } from '../ui/settings.ts';
import { structureKey } from './input/keys.ts';
import type { Moment } from './moment.ts';

export type Lesson = 'move' | 'fight' | 'gather' | 'wall' | 'tower' | 'upgrade' | 'shop' | 'grow';

export interface Hint {
  id: Lesson;
  /** A key is written as `[W]`. */
  keys: string;
  touch: string;
  /** What to point at in the hotbar. */
  slot?: StructureKind | 'shop';
  applies?(moment: Moment): boolean;
}

const affords =
  (kind: StructureKind) =>
  ({ me }: Moment) =>
    !shortfall(me, structureTypes[kind].price);

/** In the order in which they are offered. */
const hints: Hint[] = [
  { id: 'move', keys: 'Walk with [W][A][S][D] or the arrow keys', touch: 'Drag the stick to walk' },
  {
    id: 'fight',
    keys: 'Face an enemy and hold the mouse button to fight',
    touch: 'Hold the round button to fight what is near',
    applies: ({ view }) => view.enemies.size > 0,
  },
  {
    id: 'gather',
    keys: 'Walk up to a tree or rock and hold the mouse button on it',
    touch: 'Walk up to a tree or rock and hold the round button',
  },
  {
    id: 'wall',
    keys: `Press [${structureKey('wall')}] and drag on the ground to lay a wall`,
    touch: 'Pick the wall, then drag on the ground',
    slot: 'wall',
    applies: affords('wall'),
  },
  {
    id: 'tower',
    keys: `Press [${structureKey('tower1')}] and put an arrow tower near the crystal`,
    touch: 'Pick the arrow tower, then tap near the crystal',
    slot: 'tower1',
    applies: affords('tower1'),
  },
  {
    id: 'upgrade',
    keys: 'Click a tower to upgrade, repair or sell it',
    touch: 'Tap a tower to upgrade, repair or sell it',
    applies: ({ view }) => view.structures.size > 0,
  },
  {
    id: 'shop',
    keys: 'Press [B] to buy weapons and armour with gold',
    touch: 'Open the shop to buy weapons and armour',
    slot: 'shop',
    applies: ({ clock }) => clock.phase !== 'night',
  },
  {
    id: 'grow',
    keys: 'Click the crystal: upgrading it makes the island grow',
    touch: 'Tap the crystal: upgrading it makes the island grow',
    applies: ({ view, me, clock }) =>
      clock.day > 1 && view.crystal.level === 1 && me.gold >= crystalLevels[1].gold,
  },
];

const learnt = remembered<Partial<Record<Lesson, true>>>('island-lessons', {});

/** One hint at a time. Doing what it says, even before it is shown, clears it for good in this browser. */
export class Hints {
  readonly current: ReadonlySignal<Hint | undefined>;

  constructor(moment: ReadonlySignal<Moment>) {
    this.current = computed(() => {
      const now = moment.value;
      if (!settings.value.hints || now.view.outcome !== 'playing' || now.me.health === 0) return undefined;
      return hints.find(({ id, applies }) => !learnt.value[id] && (applies?.(now) ?? true));
    });
  }

  learn(lesson: Lesson): void {
    if (!learnt.peek()[lesson]) learnt.value = { ...learnt.peek(), [lesson]: true };
  }
}
