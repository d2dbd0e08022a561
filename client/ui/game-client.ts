import type { ReadonlySignal } from '@preact/signals';
import type { ComponentType } from 'preact';
import type { Json, Session, Spectating, Summary } from '../net/index.ts';

/**
 * What the app does for every game. It also draws the bar at the top right (Invite, Save, Menu), the pause
 * screen, banners and notices, and opens its menu on an Escape that the game did not `preventDefault`.
 */
export interface Shell {
  isOwner: boolean;
  /** True while a menu covers the game, which should then take no input. */
  covered: ReadonlySignal<boolean>;
  /** Rolls back to the newest checkpoint. Only the owner may. */
  retry(): Promise<void>;
  /** The name of the checkpoint that `retry` would go back to. */
  retryPoint(): Promise<string | undefined>;
  /** Leaves for a replay of the last seconds before the newest mark of the kind `defeat`. */
  watchFall(): void;
  /** Offers to save, if the player may, and goes back to the list of worlds. */
  quit(): void;
  /** For a stranger or a visitor: gives up their seat, and finds another world by quick play. */
  findAnother(): void;
  toast(text: string): void;
}

export interface ScreenProps<GameSession = Session> {
  session: GameSession;
  shell: Shell;
}

/**
 * For a screen with no character, which only shows a world: live, or at a past moment. When time jumps, the session
 * emits `rejoined`. The screen leaves the bottom `--timeline-height` of its parent free.
 */
export interface WatchProps<GameSession = Session> {
  session: Spectating<GameSession>;
  covered: Shell['covered'];
  /** How fast the world's time runs: 1 in a live world, and 0 while a replay stands still. */
  speed: ReadonlySignal<number>;
}

/** A choice on the form for a new world. */
export interface WorldOption {
  key: string;
  label: string;
  values: { value: Json; label: string }[];
  /** The default, if that is not the first value. */
  initial?: Json;
}

/** One row of the menu's list of controls. */
export interface Control {
  /** The keys, or the gesture. */
  keys: string;
  does: string;
}

/** A game as the app knows it. This much loads with the menu, so it stays small; the screen loads on joining. */
export interface GameClient {
  id: string;
  title: string;
  tagline: string;
  options: WorldOption[];
  /** What the keys do, for the menu. */
  controls: Control[];
  /** What the menu shows in their place on a touch screen. */
  touchControls?: Control[];
  /** Short facts for a save card, the most telling first, such as "Day 2, night". */
  describe(summary: Summary): string[];
  drawThumbnail(canvas: HTMLCanvasElement, preview: string): void;
  /** The component fills the window. */
  loadScreen(): Promise<ComponentType<ScreenProps<never>>>;
  loadWatchScreen(): Promise<ComponentType<WatchProps<never>>>;
}
