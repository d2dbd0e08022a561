import type { ComponentChildren } from 'preact';
import { Spinner } from '../parts/button.tsx';
import islandPicture from './island.svg';
import './home.css';

/** The sunset behind every screen that is not a game. */
export const Backdrop = () => (
  <div class="backdrop">
    <div class="backdrop-sea" />
  </div>
);

export function Scene({ children }: { children: ComponentChildren }) {
  return (
    <>
      <Backdrop />
      <main class="scene">
        <header>
          <h1>Tidekeep</h1>
          <p>Play together. Pick up right where you left off.</p>
        </header>
        <img class="scene-island" src={islandPicture} alt="" width={800} height={640} />
        <div class="scene-content">{children}</div>
        <footer>
          Icons by <a href="https://game-icons.net">game-icons.net</a> (
          <a href="https://creativecommons.org/licenses/by/3.0/">CC BY 3.0</a>) and{' '}
          <a href="https://lucide.dev">Lucide</a>
        </footer>
      </main>
    </>
  );
}

export function Loading({ text = 'Loading…' }) {
  return (
    <>
      <Backdrop />
      <p class="loading glass" role="status">
        <Spinner /> {text}
      </p>
    </>
  );
}

interface MessageProps {
  title: string;
  text: string;
  /** The server's own words. */
  detail?: string;
  children: ComponentChildren;
}

/** A screen that says what happened, with buttons that lead on. */
export function Message({ title, text, detail, children }: MessageProps) {
  return (
    <Scene>
      <section class="panel stack" role="alert">
        <h2>{title}</h2>
        <p>{text}</p>
        {detail && <p class="muted">{detail}</p>}
        {children}
      </section>
    </Scene>
  );
}
