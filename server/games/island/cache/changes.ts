import type { EnemyView, IslandView, PlayerView, StructureView } from '../../../../shared/island/view.ts';

/** Past this many, comparing everything is as quick, and a world that is not projected holds no more. */
const MOST_MARKS = 4096;

/** A list of ids or tiles that keeps its storage when it is emptied. */
class Marks {
  readonly items: number[] = [];
  count = 0;

  mark(item: number): void {
    if (this.count < MOST_MARKS) this.items[this.count++] = item;
  }

  get overflowed(): boolean {
    return this.count === MOST_MARKS;
  }
}

/** What of a player has changed, as bits. */
export const playerParts = { walk: 1, swing: 2, gold: 4, health: 8, rest: 16 } as const;
export const WHOLE_PLAYER = 31;

/**
 * What rules have changed since the view was last projected. Rules write here, and never read. Writing a
 * field of the view is dear even when its value stays, so the commonest changes have marks of their own.
 */
export class Changes {
  /** By id: it came, went, or began a leg. */
  readonly enemies = new Marks();
  readonly wounds = new Marks();
  /** By tile, as are the next two. */
  readonly structures = new Marks();
  readonly volleys = new Marks();
  readonly obstacles = new Marks();
  /** The clock, the wave, the size or anything else that there is one of. */
  island = false;

  /** The view that these changes are since, and its entries by number. */
  view: IslandView | undefined;
  readonly shownEnemies = new Map<number, EnemyView>();
  readonly shownStructures = new Map<number, StructureView>();
  readonly shownTallies = { kills: 0, losses: 0, crystalHealth: 0 };
  /** In the order of the world's players, with the parts that are out of date. */
  readonly shownPlayers: { id: string; shown: PlayerView; stale: number }[] = [];

  markPlayer({ id }: { id: string }, parts = WHOLE_PLAYER): void {
    for (const entry of this.shownPlayers) if (entry.id === id) entry.stale |= parts;
  }

  get overflowed(): boolean {
    const { enemies, wounds, structures, volleys, obstacles } = this;
    return (
      enemies.overflowed ||
      wounds.overflowed ||
      structures.overflowed ||
      volleys.overflowed ||
      obstacles.overflowed
    );
  }

  clear(): void {
    this.enemies.count =
      this.wounds.count =
      this.structures.count =
      this.volleys.count =
      this.obstacles.count =
        0;
    this.island = false;
  }
}
