import { signal } from '@preact/signals';
import type { ComponentType } from 'preact';
import { hasCode } from '../../../shared/protocol/errors.ts';
import { type Notice, type Session, TidekeepError, type WorldInfo } from '../../net/index.ts';
import type { GameClient, ScreenProps } from '../../ui/game-client.ts';
import { toast } from '../parts/toasts.tsx';
import { player } from '../player/identity.ts';
import { navigate } from '../route.ts';
import { refreshWorld } from '../saves/worlds.ts';
import { client, findGame } from '../server.ts';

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
  readonly saveState = signal<SaveState>('idle');
  #fading: ReturnType<typeof setTimeout> | undefined;

  private constructor(
    readonly session: Session<Ticking>,
    readonly world: WorldInfo,
    readonly game: GameClient,
    readonly Screen: ComponentType<ScreenProps>,
  ) {
    this.link = signal(session.link);
    this.status = signal(session.status);
    this.notices = signal<Notice[]>([...session.notices]);
    session.on('link', (link) => {
      this.link.value = link;
    });
    session.on('status', (status) => {
      this.status.value = status;
    });
    session.on('notice', (notice) => {
      this.notices.value = [...this.notices.value.filter(({ code }) => code !== notice.code), notice];
      if (notice.code === 'save_failed') this.#showSave('failed');
    });
    session.on('saved', () => this.saveState.value === 'saving' || this.#showSave('saved'));
    session.on('upgraded', () => location.reload());
  }

  static async begin(worldId: string, invite?: string): Promise<Visit> {
    if (!player.value) throw new TidekeepError('not_found', 'This browser has joined no world here');
    // A world runs once someone is in it, so a member loads the game first. A guest may not yet ask which.
    const early = invite ? undefined : await loadGame(worldId);
    const session = await client.join<Ticking>(worldId, invite).catch((error) => {
      if (!invite || !hasCode(error, 'not_found', 'forbidden')) throw error;
      throw Object.assign(new Error(error.message), { code: 'bad_invite' });
    });
    try {
      const { world, game, Screen } = early ?? (await loadGame(worldId));
      return new Visit(session, world, game, Screen);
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

  async setPaused(paused: boolean): Promise<void> {
    this.#requireLink();
    await (paused ? this.session.pause() : this.session.resume());
  }

  async saveAndQuit({ pause = true, name = '' } = {}): Promise<void> {
    if (pause) await this.setPaused(true);
    await this.save(name.trim() || undefined);
    this.quit();
    toast('Saved. See you soon!');
  }

  quit(): void {
    this.session.leave();
    navigate('worlds');
  }

  async retryFromCheckpoint(): Promise<void> {
    // Saves with a later tick belong to a future that an earlier rollback gave up.
    const past = (await client.history(this.world.id)).filter(({ tick }) => tick <= this.session.view.tick);
    // An imported world may not have reached a checkpoint yet.
    const checkpoint = past.find(({ kind }) => kind === 'checkpoint') ?? past.at(-1);
    if (!checkpoint) throw new Error('There is no earlier save to go back to');
    await client.rollback(this.world.id, checkpoint.revision);
  }

  #requireLink(): void {
    if (this.session.link !== 'connected') throw new Error('The server cannot be reached right now');
    if (this.session.status.waitingForStore) throw new Error('The server cannot store anything right now');
  }

  #showSave(state: SaveState): void {
    clearTimeout(this.#fading);
    this.saveState.value = state;
    if (state === 'saved') this.#fading = setTimeout(() => this.#showSave('idle'), SAVED_SHOWN_MS);
  }
}

export interface VisitProps {
  visit: Visit;
}
