import { type Point, tileX, tileY } from '../../../../shared/island/terrain.ts';
import type { IslandView } from '../../../../shared/island/view.ts';
import type { Brush } from '../brush.ts';

/** One kind of thing in the world. */
export interface Layer {
  /** Notices what a patch changed. With `fresh` the view is a new room's, and nothing in it is news. */
  sync(view: IslandView, fresh: boolean): void;
  draw(brush: Brush, view: IslandView): void;
}

export const placeOf = (tile: number): Point => ({ x: tileX(tile), y: tileY(tile) });

export const healthColour = (share: number): number =>
  share > 0.5 ? 0x5fe37a : share > 0.25 ? 0xffc83d : 0xff5a4a;

interface Watcher<Source, Figure> {
  appear(source: Source, fresh: boolean, key: string): Figure;
  /** Runs after every patch, the first included. */
  update(figure: Figure, source: Source): void;
  vanish?(figure: Figure, source: Source): void;
}

/** What the page remembers of each entry of one of the view's maps, in order to see and animate its changes. */
export class Figures<Source, Figure> extends Map<Source, Figure> {
  sync(
    sources: { forEach(visit: (source: Source, key: string) => void): void },
    fresh: boolean,
    watcher: Watcher<Source, Figure>,
  ): void {
    if (fresh) this.clear();
    const present = new Set<Source>();
    sources.forEach((source, key) => {
      present.add(source);
      if (!this.has(source)) this.set(source, watcher.appear(source, fresh, key));
      watcher.update(this.get(source) as Figure, source);
    });
    if (present.size === this.size) return;
    for (const [source, figure] of this) {
      if (present.has(source)) continue;
      this.delete(source);
      watcher.vanish?.(figure, source);
    }
  }
}
