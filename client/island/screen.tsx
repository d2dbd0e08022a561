import { useCallback, useLayoutEffect, useRef, useState } from 'preact/hooks';
import type { ScreenProps } from '../ui/game-client.ts';
import { settings } from '../ui/settings.ts';
import { playSound } from '../ui/sound.ts';
import { Hud } from './hud/hud.tsx';
import { Controls } from './input/controls.ts';
import { listenToKeyboard } from './input/keyboard.ts';
import { listenToPointer } from './input/pointer.ts';
import { Play } from './play.ts';
import { hasFastGraphics, Painter, type Tier } from './render/painter.ts';
import { World } from './render/world.ts';
import type { IslandSession } from './session.ts';
import { sounds } from './sounds.ts';

const SURF_EVERY_MS = 5500;
/** Behind a menu, a still world or a slow machine is drawn this seldom, so that the menu stays quick. */
const RESTING_FRAME_MS = 500;

interface StageProps {
  world: World;
  controls: Controls;
  tier: Tier;
  onStruggle(): void;
}

function Stage({ world, controls, tier, onStruggle }: StageProps) {
  const canvas = useRef<HTMLCanvasElement>(null);
  useLayoutEffect(() => {
    const element = canvas.current as HTMLCanvasElement;
    const painter = new Painter(element, world.brush, tier);
    const { session, shell } = controls.play;
    let paintedMs = 0;
    let frame = requestAnimationFrame(function paint() {
      frame = requestAnimationFrame(paint);
      const nowMs = performance.now();
      painter.countFrame(nowMs);
      if (painter.isStruggling) onStruggle();
      const resting = shell.covered.peek() && (session.status.paused || tier === 'low');
      if (resting && nowMs - paintedMs < RESTING_FRAME_MS) return;
      paintedMs = nowMs;
      painter.fit();
      world.draw(nowMs);
      controls.aim();
      painter.paint();
    });
    return () => {
      cancelAnimationFrame(frame);
      painter.dispose();
    };
  }, [world, controls, tier, onStruggle]);
  return <canvas ref={canvas} class="island-canvas" role="img" aria-label="The island" />;
}

export function IslandScreen({ session, shell }: ScreenProps<IslandSession>) {
  const [{ play, world, controls }] = useState(() => {
    const play = new Play(session, shell);
    const world = new World(play);
    return { play, world, controls: new Controls(play, world.brush.camera) };
  });
  const surface = useRef<HTMLDivElement>(null);
  useLayoutEffect(() => {
    const element = surface.current as HTMLDivElement;
    const listening = new AbortController();
    element.after(world.effects.labels.element);
    listenToKeyboard(controls, listening.signal);
    listenToPointer(controls, element, listening.signal);
    const stops = [
      play.follow((fresh) => {
        world.sync(fresh);
        controls.apply(fresh);
      }),
      session.on('status', () => controls.apply()),
    ];
    const surf = setInterval(() => playSound(sounds.surf), SURF_EVERY_MS);
    return () => {
      listening.abort();
      clearInterval(surf);
      for (const stop of stops) stop();
    };
  }, [session, play, world, controls]);

  const [keepsUp, setKeepsUp] = useState(hasFastGraphics);
  const onStruggle = useCallback(() => setKeepsUp(false), []);
  const { quality } = settings.value;
  const tier = quality === 'auto' ? (keepsUp ? 'high' : 'low') : quality;
  return (
    <div class="island">
      <div ref={surface} class="island-surface">
        <Stage key={tier} world={world} controls={controls} tier={tier} onStruggle={onStruggle} />
      </div>
      <Hud play={play} controls={controls} />
    </div>
  );
}
