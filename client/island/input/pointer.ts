import { isWall, playerRules, type StructureKind } from '../../../shared/island/content.ts';
import { obstacleAt, structureAt } from '../../../shared/island/read-view.ts';
import { distanceToTile } from '../../../shared/island/terrain.ts';
import { placeOf } from '../render/layers/layer.ts';
import type { Controls } from './controls.ts';
import { nearestEnemy, tileOn, tilesBetween } from './targets.ts';
import { wheelFactor, zoomed } from './zoom.ts';

const FARTHEST_ZOOM = 1.8;
const TURN_TILES = 1.3;
const HOLD_MS = 250;
const [LEFT, MIDDLE, RIGHT] = [0, 1, 2];

/** One press on the world, by mouse or finger, from going down to coming up. */
interface Gesture {
  drag?(): void;
  end?(event: PointerEvent): void;
}

/** A hand wavers, so the line turns only once the pointer is well to one side of it. */
function layWalls({ play }: Controls, kind: StructureKind, start: number): Gesture {
  let last = start;
  let running: 'x' | 'y' | undefined;
  const tried = new Set([start]);
  play.build(kind, start);
  return {
    drag() {
      const { pointer } = play;
      if (!pointer) return;
      const end = placeOf(last);
      const follow = (axis: 'x' | 'y') =>
        running && running !== axis && Math.abs(pointer[axis] - end[axis]) < TURN_TILES
          ? end[axis]
          : pointer[axis];
      for (const tile of tilesBetween(last, tileOn({ x: follow('x'), y: follow('y') }) ?? last)) {
        if (!tried.has(tile) && !play.refusalToBuild(kind, tile)) play.build(kind, tile);
        tried.add(tile);
        running = Math.abs(tile - last) === 1 ? 'x' : 'y';
        last = tile;
      }
    },
  };
}

/** It is built on release, so that a finger can slide the ghost into place. */
const placeOne = ({ play }: Controls): Gesture => ({
  end: ({ shiftKey }) => play.buildAtGhost(shiftKey),
});

function swing(controls: Controls): Gesture {
  const { view, hover, motion, news, selected } = controls.play;
  const { x, y } = motion.own;
  const tooFar =
    hover !== undefined && obstacleAt(view, hover) && distanceToTile(x, y, hover) > playerRules.gatherReach;
  if (tooFar && view.enemies.size === 0) news.refuse('Walk closer to gather that');
  selected.value = undefined;
  controls.swinging = 'pointer';
  return {
    end() {
      controls.swinging = undefined;
    },
  };
}

/** A click selects the tile, and a press that is held fights. */
function selectOrSwing(controls: Controls, tile: number, down: PointerEvent): Gesture {
  let swinging: Gesture | undefined;
  const timer = setTimeout(() => {
    swinging = swing(controls);
    controls.apply();
  }, HOLD_MS);
  return {
    end(up) {
      clearTimeout(timer);
      swinging?.end?.(up);
      if (up.timeStamp - down.timeStamp < HOLD_MS && controls.play.isSelectable(tile))
        controls.play.select(tile);
    },
  };
}

function begin(controls: Controls, event: PointerEvent): Gesture {
  const { play } = controls;
  const { hover, view } = play;
  const tool = play.tool.peek();
  if (tool && isWall(tool) && hover !== undefined && (structureAt(view, hover)?.kind ?? tool) === tool)
    return layWalls(controls, tool, hover);
  if (!play.isSelectable(hover)) return tool ? placeOne(controls) : swing(controls);
  // A finger has the fight button, but a mouse fights and selects with the same one.
  const mayFight =
    !tool && !play.usesTouch.peek() && nearestEnemy(view, play.motion.own, controls.weaponReach + 1);
  if (mayFight) return controls.isOnEnemy ? swing(controls) : selectOrSwing(controls, hover, event);
  play.select(hover);
  return {};
}

export function listenToPointer(controls: Controls, surface: HTMLElement, signal: AbortSignal): void {
  const { play } = controls;
  let pressed: { id: number; gesture: Gesture } | undefined;
  const on = <Type extends keyof HTMLElementEventMap>(
    type: Type,
    listener: (event: HTMLElementEventMap[Type]) => void,
  ) => surface.addEventListener(type, listener, { signal, passive: false });
  const track = ({ clientX: x, clientY: y }: PointerEvent) => {
    controls.screenPointer = { x, y };
    controls.aim();
  };

  on('pointerdown', (event) => {
    play.usesTouch.value = event.pointerType === 'touch';
    if (pressed || controls.isBlocked) return;
    track(event);
    if (event.button === RIGHT) play.takeTool(undefined);
    if (event.button === MIDDLE && play.hover !== undefined) play.command('ping', { tile: play.hover });
    if (event.button !== LEFT) return;
    surface.setPointerCapture(event.pointerId);
    pressed = { id: event.pointerId, gesture: begin(controls, event) };
    controls.apply();
  });
  on('pointermove', (event) => {
    if (pressed && pressed.id !== event.pointerId) return;
    track(event);
    pressed?.gesture.drag?.();
  });
  const release = (event: PointerEvent) => {
    if (pressed?.id !== event.pointerId) return;
    // A cancelled press builds nothing.
    if (event.type === 'pointercancel') play.hover = undefined;
    pressed.gesture.end?.(event);
    pressed = undefined;
    controls.apply();
  };
  on('pointerup', release);
  on('pointercancel', release);
  on('pointerleave', () => {
    if (!pressed) controls.screenPointer = undefined;
  });
  on('contextmenu', (event) => event.preventDefault());
  on('wheel', (event) => {
    event.preventDefault();
    play.zoom = zoomed(play.zoom, wheelFactor(event), FARTHEST_ZOOM);
  });
}
