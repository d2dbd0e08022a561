import type { EnemyView, IslandView, PlayerView, StructureView } from '../../../../shared/island/view.ts';

/** Past this many, comparing everything is as quick, and a world that is not projected holds no more. */
const MOST_CHANGES = 4096;

/** A list that keeps its storage when it is emptied. */
class Marks {
  readonly items: number[] = [];
  count = 0;

  mark(item: number): void {
    if (this.count < MOST_CHANGES) this.items[this.count++] = item;
  }

  get overflowed(): boolean {
    return this.count === MOST_CHANGES;
  }
}

/** What rules have changed since the view was last projected. Rules write here, and never read. */
export class Changes {
  /** By id. */
  readonly enemies = new Marks();
  /** By tile, as are obstacles. */
  readonly structures = new Marks();
  readonly obstacles = new Marks();
  /** The characters who changed in more than their walk. */
  readonly players: string[] = [];
  /** The clock, the wave, the size or anything else that there is one of. */
  island = false;
  /** Anyone's weapons, armour or items. */
  gear = false;

  /** The view that these changes are since, and its entries by number. */
  view: IslandView | undefined;
  readonly shownEnemies = new Map<number, EnemyView>();
  readonly shownStructures = new Map<number, StructureView>();
  readonly shownPlayers: PlayerView[] = [];

  markPlayer({ id }: { id: string }): void {
    if (!this.players.includes(id)) this.players.push(id);
  }

  clear(): void {
    this.enemies.count = this.structures.count = this.obstacles.count = 0;
    while (this.players.length > 0) this.players.pop();
    this.island = this.gear = false;
  }
}
