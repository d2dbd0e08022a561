import { useLayoutEffect, useRef, useState } from 'preact/hooks';
import type { ScreenProps, WatchProps } from '../ui/game-client.ts';
import { Hud } from './hud/hud.tsx';
import { WatchHud } from './hud/watch-hud.tsx';
import { Controls } from './input/controls.ts';
import { FreeCamera } from './input/free-camera.ts';
import { listenToKeyboard } from './input/keyboard.ts';
import { listenToPointer } from './input/pointer.ts';
import { Play } from './play.ts';
import { World } from './render/world.ts';
import type { IslandSession } from './session.ts';
import { Spectator } from './spectator.ts';
import { type Director, Stage } from './stage.tsx';

export function IslandScreen({ session, shell }: ScreenProps<IslandSession>) {
  const [{ play, world, controls, director }] = useState(() => {
    const play = new Play(session, shell);
    const world = new World(play, play);
    const controls = new Controls(play, world.brush.camera);
    const director: Director = {
      isCovered: () => shell.covered.peek(),
      isStill: () => session.status.paused,
      onFrame: () => controls.aim(),
    };
    return { play, world, controls, director };
  });
  const surface = useRef<HTMLDivElement>(null);
  useLayoutEffect(() => {
    const listening = new AbortController();
    listenToKeyboard(controls, listening.signal);
    listenToPointer(controls, surface.current as HTMLDivElement, listening.signal);
    const stops = [
      play.follow((fresh) => {
        world.sync(fresh);
        controls.apply(fresh);
      }),
      session.on('status', () => controls.apply()),
    ];
    return () => {
      listening.abort();
      for (const stop of stops) stop();
    };
  }, [session, play, world, controls]);
  return (
    <div class="island">
      <Stage world={world} director={director} surface={surface} />
      <Hud play={play} controls={controls} />
    </div>
  );
}

export function IslandWatchScreen({ session, covered, speed }: WatchProps<IslandSession>) {
  const [{ spectator, world, camera, director }] = useState(() => {
    const spectator = new Spectator(session, speed);
    const world = new World(spectator);
    const camera = new FreeCamera(spectator, world.brush.camera, covered);
    const director: Director = {
      isCovered: () => covered.peek(),
      isStill: () => session.status.paused || speed.peek() === 0,
      onFrame: () => camera.glide(world.brush.elapsed),
    };
    return { spectator, world, camera, director };
  });
  const surface = useRef<HTMLDivElement>(null);
  useLayoutEffect(() => {
    const listening = new AbortController();
    camera.listen(surface.current as HTMLDivElement, listening.signal);
    const stop = spectator.follow((fresh) => world.sync(fresh));
    return () => {
      listening.abort();
      stop();
    };
  }, [spectator, world, camera]);
  return (
    <div class="island watching">
      <Stage world={world} director={director} surface={surface} />
      <WatchHud spectator={spectator} />
    </div>
  );
}
