import type { ReadonlySignal } from '@preact/signals';
import type { Point } from '../../shared/island/terrain.ts';
import type { IslandView } from '../../shared/island/view.ts';
import type { Sight } from './moment.ts';
import type { Playback } from './motion.ts';
import type { News } from './news.ts';

/** Whoever looks at an island, as its drawing and the common panels know them: a player, or a spectator. */
export interface Viewer {
  readonly view: IslandView;
  readonly moment: ReadonlySignal<Sight>;
  readonly motion: Playback;
  readonly news: News;
  /** Where the camera should look. */
  readonly focus: Point;
  /** Above 1 is farther away. */
  zoom: number;
}
