import { signal } from '@preact/signals';
import type { ComponentType } from 'preact';
import {
  type JoinOptions,
  type Notice,
  type Session,
  TidekeepError,
  type WorldInfo,
} from '../../net/index.ts';
import type { GameClient, ScreenProps } from '../../ui/game-client.ts';
import { toast } from '../parts/toasts.tsx';
import { player } from '../player/identity.ts';
import { navigate } from '../route.ts';
import { refreshWorld } from '../saves/worlds.ts';
import { client, findGame } from '../server.ts';
import { DialogPause } from './dialog-pause.ts';

export type SaveState = 'idle' | 'saving' | 'saved' | 'failed';

/** All that the app knows of a game's view. */
type Ticking = { tick: number };

const SAVED_SHOWN_MS = 3000;

async function loadGame(worldId: string) {
  const world = await refreshWorld(worldId);
  const game = findGame(world.game);
  if (!game) throw new Error(`This page cannot show the game "${world.game}"`);
  return { world, game, Screen: (await game.loadScreen()) as ComponentType<ScreenProps> };
}

/** One stay in a world: its session as signals, and what the bar and the menu do with it. */
export class Visit {
  readonly link;
  readonly status;
  readonly notices;
  readonly dialogPause;
  readonly saveState = signal<SaveState>('idle');
  #fading: ReturnType<typeof setTimeout> | undefined;

  private constructor(
    readonly session: Session<Ticking>,
    readonly world: WorldInfo,
    readonly game: GameClient,
    readonly Screen: ComponentType<ScreenProps>,
  ) {
    this.dialogPause = new DialogPause(session);
    this.link = signal(session.link);
    this.status = signal(session.status);
    this.notices = signal<Notice[]>([...session.notices]);
    session.on('link', (link) => {
      this.link.value = link;
      this.#fadeSave();
    });
    session.on('status', (status) => {
      this.status.value = status;
      this.#fadeSave();
    });
    session.on('notice', (notice) => {
      this.dropNotice(notice.code);
      this.notices.value = [...this.notices.value, notice];
      if (notice.code === 'save_failed') this.#showSave('failed');
    });
    session.on('saved', () => {
      this.dropNotice('save_failed');
      if (this.saveState.value !== 'saving') this.#showSave('saved');
    });
    session.on('upgraded', () => location.reload());
  }

  /** Nothing, if the player has yet to choose a character. */
  static async begin(worldId: string, joining?: JoinOptions): Promise<Visit | undefined> {
    const playerId = player.value?.playerId;
    if (!playerId) throw new TidekeepError('not_found', 'This browser has joined no world here');
    // A world runs once someone is in it, so a member loads the game first. A guest may not yet ask which.
    const early = joining && 'invite' in joining ? undefined : await loadGame(worldId);
    if (!joining && early?.world.members.some((each) => each.playerId === playerId && each.undecided))
      return undefined;
    return Visit.of(await client.join<unknown>(worldId, joining), early);
  }

  /** A stay for a session that is open already. If that fails, the session is ended. */
  static async of(session: Session, loaded?: Awaited<ReturnType<typeof loadGame>>): Promise<Visit> {
    try {
      const { world, game, Screen } = loaded ?? (await loadGame(session.worldId));
      return new Visit(session as Session<Ticking>, world, game, Screen);
    } catch (error) {
      session.leave();
      throw error;
    }
  }

  /** The others who are playing now. */
  get company() {
    return this.status.value.characters.filter(({ id, present }) => present && id !== this.session.character);
  }

  async save(name?: string): Promise<void> {
    this.#showSave('saving');
    try {
      this.#requireLink();
      await this.session.save(name);
      this.#showSave('saved');
    } catch (error) {
      this.#showSave('failed');
      throw error;
    }
  }

  /** Makes the player's own pause, or ends everyone's. */
  async setPaused(paused: boolean): Promise<void> {
    this.#requireLink();
    this.dialogPause.forget();
    await (paused ? this.session.pause() : this.session.resume());
    // A dialog that opened meanwhile did not know of this pause yet.
    if (paused) this.dialogPause.forget();
  }

  /** Without `pause`, the player's own pause ends, so that the others can play on. */
  async saveAndQuit({ pause = true, name = '' } = {}): Promise<void> {
    this.#requireLink();
    await (pause ? this.setPaused(true) : this.session.resume({ onlyMine: true }));
    await this.save(name.trim() || undefined);
    this.quit();
    toast('Saved. See you soon!');
  }

  quit(): void {
    this.session.leave();
    navigate('worlds');
  }

  async retryFromCheckpoint(): Promise<void> {
    await client.retry(this.world.id);
  }

  #requireLink(): void {
    if (this.session.link !== 'connected') throw new Error('The server cannot be reached right now');
    if (this.session.status.waitingForStore) throw new Error('The server cannot store anything right now');
  }

  #showSave(state: SaveState): void {
    this.saveState.value = state;
    this.#fadeSave();
  }

  /** A failure stays for as long as no save can work, and then fades as a success does. */
  #fadeSave(): void {
    clearTimeout(this.#fading);
    const { link, status } = this.session;
    const canSave = link === 'connected' && !status.waitingForStore;
    const state = this.saveState.value;
    if (state === 'saved' || (state === 'failed' && canSave))
      this.#fading = setTimeout(() => this.#showSave('idle'), SAVED_SHOWN_MS);
  }

  dropNotice(code: Notice['code']): void {
    this.notices.value = this.notices.value.filter((notice) => notice.code !== code);
  }
}

export interface VisitProps {
  visit: Visit;
}
