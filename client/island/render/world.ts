import { phases, readClock } from '../../../shared/island/clock.ts';
import { CENTRE, coastRadius, type Point } from '../../../shared/island/terrain.ts';
import { clamp } from '../../../shared/math/clamp.ts';
import { settings } from '../../ui/settings.ts';
import type { Play } from '../play.ts';
import type { Viewer } from '../viewer.ts';
import { Brush } from './brush.ts';
import { approach, spread } from './easing.ts';
import { Effects } from './effects.ts';
import { Crystal } from './layers/crystal.ts';
import { Enemies } from './layers/enemies.ts';
import type { Layer } from './layers/layer.ts';
import { drawGuides, drawWarnings } from './layers/markers.ts';
import { Obstacles } from './layers/obstacles.ts';
import { Players } from './layers/players.ts';
import { drawScenery } from './layers/scenery.ts';
import { Structures } from './layers/structures.ts';

const SIZES_PER_SECOND = 0.35;
const OPENING_ZOOM = 1.9;

/** The island as it is drawn: it follows the view, and fills the brush for each frame. */
export class World {
  readonly brush = new Brush();
  readonly effects = new Effects(this.brush.camera);
  readonly #layers: Layer[];
  readonly #focus: Point;
  #zoom = OPENING_ZOOM;
  #hour = 0;

  /** Without `play`, nobody on the island is the viewer's own. */
  constructor(
    private readonly viewer: Viewer,
    private readonly play?: Play,
  ) {
    const { effects } = this;
    const enemies = new Enemies(effects);
    this.#layers = [
      enemies,
      new Players(effects, enemies, viewer, play),
      new Structures(effects, enemies),
      new Obstacles(effects),
      new Crystal(effects),
    ];
    this.#focus = { ...viewer.focus };
    this.#moveCamera();
    this.sync(true);
  }

  sync(fresh: boolean): void {
    const { view } = this.viewer;
    if (fresh) {
      this.brush.islandSize = view.size;
      this.#hour = this.#hourAt(view.tick);
      this.effects.shots.clear();
    }
    for (const layer of this.#layers) layer.sync(view, fresh);
  }

  draw(nowMs: number): void {
    const { brush, effects, viewer, play } = this;
    brush.elapsed = Math.min(0.25, nowMs / 1000 - brush.seconds);
    brush.seconds = nowMs / 1000;
    if (!settings.peek().reducedMotion) brush.idleSeconds += brush.elapsed;
    brush.tick = viewer.motion.advance(nowMs);
    this.#moveCoast();
    this.#moveCamera();
    this.#moveSun();
    for (const layer of this.#layers) layer.draw(brush, viewer.view);
    drawScenery(brush);
    if (play) drawGuides(brush, effects.labels, play);
    drawWarnings(brush, effects.labels, viewer);
    effects.shots.draw(brush, effects);
    effects.particles.draw(brush);
    effects.labels.flush();
    const gridAt = play?.tool.peek() && (play.pointer ?? play.motion.own);
    brush.ground.update(brush.islandSize, brush.idleSeconds, brush.sky.darkness, gridAt);
    brush.flush();
  }

  #hourAt(tick: number): number {
    const { phase, phaseProgress } = readClock(this.viewer.view.clock, tick);
    return phases.indexOf(phase) + phaseProgress;
  }

  /** When the night is called early the clock jumps, and the sun hurries after it. */
  #moveSun(): void {
    const { brush } = this;
    const day = phases.length;
    const ahead = ((this.#hourAt(brush.tick) - this.#hour + day * 1.125) % day) - day * 0.125;
    this.#hour = (approach(this.#hour, this.#hour + ahead, 3, brush.elapsed) + day) % day;
    brush.sky.update(this.#hour, brush.camera.centre, Math.ceil(brush.camera.reach / 4) * 4);
  }

  #moveCoast(): void {
    const { brush, effects } = this;
    const gap = this.viewer.view.size - brush.islandSize;
    if (gap === 0) return;
    const step = SIZES_PER_SECOND * brush.elapsed;
    brush.islandSize =
      Math.abs(gap) < step ? this.viewer.view.size : brush.islandSize + Math.sign(gap) * step;
    effects.shake(0.07);
    for (let splash = 0; splash < brush.elapsed * 120; splash++) {
      const angle = spread(Math.PI);
      const [dx, dy] = [Math.cos(angle), Math.sin(angle)];
      const reach = coastRadius(brush.islandSize, dx, dy) + 1;
      effects.particles.chips({ x: CENTRE + dx * reach, y: CENTRE + dy * reach }, 0, 0xe0faff, 3);
    }
  }

  #moveCamera(): void {
    const { brush, effects, viewer } = this;
    const { reducedMotion } = settings.peek();
    const reshaping = !reducedMotion && brush.islandSize !== viewer.view.size && brush.seconds > 0;
    const goal = viewer.focus;
    const zoom = reshaping ? clamp(1.2 + viewer.view.size * 0.35, viewer.zoom, 2.2) : viewer.zoom;
    this.#zoom = reducedMotion ? zoom : approach(this.#zoom, zoom, 3, brush.elapsed);
    this.#focus.x = approach(this.#focus.x, goal.x, 9, brush.elapsed);
    this.#focus.y = approach(this.#focus.y, goal.y, 9, brush.elapsed);
    effects.tremor = reducedMotion ? 0 : approach(effects.tremor, 0, 9, brush.elapsed);
    brush.camera.aim(
      { x: this.#focus.x + spread(effects.tremor), y: this.#focus.y + spread(effects.tremor) },
      this.#zoom,
    );
  }
}
