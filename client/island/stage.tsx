import type { RefObject } from 'preact';
import { useCallback, useEffect, useLayoutEffect, useRef, useState } from 'preact/hooks';
import { settings } from '../ui/settings.ts';
import { playSound } from '../ui/sound.ts';
import { graphics } from './render/graphics.ts';
import { Painter, type Tier } from './render/painter.ts';
import type { World } from './render/world.ts';
import { sounds } from './sounds.ts';

const SURF_EVERY_MS = 5500;
/** Behind a menu, a still world or a slow machine is drawn this seldom, so that the menu stays quick. */
const RESTING_FRAME_MS = 500;

/** What the stage asks of its screen in every frame. */
export interface Director {
  isCovered(): boolean;
  isStill(): boolean;
  /** Runs once the camera has moved. */
  onFrame(): void;
}

interface CanvasProps {
  world: World;
  director: Director;
  tier: Tier;
  onStruggle(): void;
}

function Canvas({ world, director, tier, onStruggle }: CanvasProps) {
  const canvas = useRef<HTMLCanvasElement>(null);
  useLayoutEffect(() => {
    const painter = new Painter(canvas.current as HTMLCanvasElement, world.brush, tier);
    let paintedMs = 0;
    let frame = requestAnimationFrame(function paint() {
      frame = requestAnimationFrame(paint);
      const nowMs = performance.now();
      painter.countFrame(nowMs);
      if (painter.isStruggling) onStruggle();
      const resting = director.isCovered() && (director.isStill() || tier === 'low');
      if (resting && nowMs - paintedMs < RESTING_FRAME_MS) return;
      paintedMs = nowMs;
      painter.fit();
      world.draw(nowMs);
      director.onFrame();
      painter.paint();
    });
    return () => {
      cancelAnimationFrame(frame);
      painter.dispose();
    };
  }, [world, director, tier, onStruggle]);
  return <canvas ref={canvas} class="island-canvas" role="img" aria-label="The island" />;
}

interface StageProps {
  world: World;
  director: Director;
  /** Is given the element that takes the pointer. */
  surface: RefObject<HTMLDivElement | null>;
}

/** The island with its labels and its surf, at the quality that this machine keeps up with. */
export function Stage({ world, director, surface }: StageProps) {
  useLayoutEffect(() => surface.current?.after(world.effects.labels.element), [world, surface]);
  useEffect(() => {
    const surf = setInterval(() => playSound(sounds.surf), SURF_EVERY_MS);
    return () => clearInterval(surf);
  }, []);
  // Without a graphics card there is no point in trying the high tier first.
  const [keepsUp, setKeepsUp] = useState(graphics() === 'fast');
  const onStruggle = useCallback(() => setKeepsUp(false), []);
  const { quality } = settings.value;
  const tier = quality === 'auto' ? (keepsUp ? 'high' : 'low') : quality;
  return (
    <div ref={surface} class="island-surface">
      <Canvas key={tier} world={world} director={director} tier={tier} onStruggle={onStruggle} />
    </div>
  );
}
