// Deletes the open worlds that everyone has left. They have no owner to do that, and their rules may never end them.
import { setTimeout as sleep } from 'node:timers/promises';
import type { Logger } from 'pino';
import { seatTags } from '../accounts/open-worlds.ts';
import { newId } from '../storage/ids.ts';
import type { StoredWorld } from '../storage/store.ts';
import { keepEmptyMsOf } from './access-options.ts';
import type { Game } from './define-game.ts';
import type { Host } from './host.ts';
import { loadWorld } from './load-world.ts';

const SHORTEST_PAUSE_MS = 250;
const LONGEST_PAUSE_MS = 60 * 60_000;

/** Looks through a game's open worlds from time to time, until it is stopped. */
export class EmptyWorlds {
  /** When each world is next worth reading, so that most are read once in `keepEmptyMs`. */
  #notBefore = new Map<string, number>();
  readonly #keepMs: number;

  constructor(
    private readonly host: Host,
    private readonly game: Game,
    private readonly log: Logger,
  ) {
    this.#keepMs = keepEmptyMsOf(game);
  }

  async run(signal: AbortSignal): Promise<void> {
    const pauseMs = Math.min(Math.max(this.#keepMs / 4, SHORTEST_PAUSE_MS), LONGEST_PAUSE_MS);
    while (await sleep(pauseMs, true, { signal, ref: false }).catch(() => false))
      await this.#sweep(signal).catch((err) => this.log.warn({ err }, 'open worlds could not be listed'));
  }

  async #sweep(signal: AbortSignal): Promise<void> {
    const notBefore = new Map<string, number>();
    for (const id of await this.host.store.listWorldIds({ tag: seatTags.game(this.game.id) })) {
      if (signal.aborted) return;
      const time = this.#notBefore.get(id) ?? 0;
      try {
        notBefore.set(id, time > Date.now() ? time : await this.#visit(id));
      } catch (err) {
        this.log.warn({ err, world: id }, 'an open world could not be checked for deletion');
      }
    }
    this.#notBefore = notBefore;
  }

  /** Deletes the world if its time has come. Resolves to when to look again. */
  async #visit(id: string): Promise<number> {
    const { host, game } = this;
    const stored = await host.store.getWorld(id);
    // A world that its owner has opened is theirs to delete.
    if (!stored || stored.owner || stored.record.ownerId || stored.record.parked !== undefined)
      return Date.now() + this.#keepMs;
    const dueAt = stored.head.savedAt + this.#keepMs;
    if (dueAt > Date.now()) return dueAt;
    const { alarms, characters } = (await loadWorld(host.store, game, stored)).simulation.state;
    if (alarms?.[0]) return Math.min(alarms[0].at, Date.now() + this.#keepMs);
    // After a crash its save does not tell when it was last played. Its players now leave, and the time starts.
    if (stored.position > stored.head.position || characters.some(({ present }) => present))
      (await host.liveHere(stored))?.closeIfEmpty();
    else await this.#delete(stored);
    return 0;
  }

  /** Under a lease, so that a world to which a player has just returned is kept. */
  async #delete(stored: StoredWorld): Promise<void> {
    const { store, core } = this.host;
    const { id } = stored.record;
    const lease = await core.acquire(stored, newId());
    if (!lease) return;
    try {
      const isUnchanged = (await store.getWorld(id))?.position === stored.position;
      if (isUnchanged && (await store.deleteWorld(id, lease.fence)))
        this.log.info({ world: id }, 'deleted an open world that everyone had left');
    } finally {
      await lease.release();
    }
  }
}
