import { resolve } from 'node:path';
import { keepLeases } from '../../core/lease.ts';
import { newId } from '../../storage/ids.ts';
import type { ProcessInfo, Store } from '../../storage/store.ts';
import { openStore } from '../../storage/stores/open-store.ts';
import type { Saving } from '../saving-options.ts';

/** A room's hold on a save. It has a fence once the save exists and the room owns it. */
export interface Claim {
  roomId: string;
  fence?: string;
  /** Called when the save is found to have been taken or deleted. */
  lost(): void;
}

export interface RoomProcess extends ProcessInfo {
  /** Saves that do not exist yet, and so have no owner, with the rooms that are about to make them. */
  newSaves?: Record<string, string>;
}

const CHECK_MS = 500;

/** A store as this process's rooms share it: one connection and one heartbeat. */
export class SharedStore {
  readonly processId = newId();
  /** By world id. */
  readonly claims = new Map<string, Claim>();
  readonly newSaves: Record<string, string> = {};
  #endLeases = async () => {};
  #checker: NodeJS.Timeout | undefined;

  constructor(readonly store: Store) {}

  async start(): Promise<void> {
    await this.store.enlist(this.#describe());
    this.#endLeases = keepLeases(this.store, () => this.#describe());
    let checking = false;
    this.#checker = setInterval(async () => {
      if (checking) return;
      checking = true;
      await this.checkFences([...this.claims.keys()]);
      checking = false;
    }, CHECK_MS);
  }

  announce(): Promise<void> {
    return this.store.heartbeat(this.#describe());
  }

  /** A room writes seldom, so it asks. A store that is away is no answer, and play goes on. */
  async checkFences(worldIds: string[]): Promise<void> {
    const owned = worldIds.flatMap((worldId) => {
      const claim = this.claims.get(worldId);
      return claim?.fence ? [{ claim, write: { worldId, fence: claim.fence, from: 0, to: 0 } }] : [];
    });
    if (owned.length === 0) return;
    const verdicts = await this.store.commit(owned.map(({ write }) => write)).catch(() => []);
    for (const [at, verdict] of verdicts.entries()) if (verdict === 'fenced') owned[at]?.claim.lost();
  }

  async stop(): Promise<void> {
    clearInterval(this.#checker);
    await this.#endLeases();
  }

  #describe(): RoomProcess {
    return { id: this.processId, newSaves: { ...this.newSaves } };
  }
}

interface Use {
  rooms: number;
  shared?: Promise<SharedStore>;
  closed?: Promise<unknown>;
}

const uses = new Map<string | Store, Use>();

/** Opens a store for the first room that names it and closes it after the last, so nothing holds up an exit. */
export async function useStore({ store: named, allowUnsafeRedis }: Saving) {
  const key = typeof named === 'string' && !named.includes('://') ? resolve(named) : named;
  const use = uses.get(key) ?? { rooms: 0 };
  uses.set(key, use);
  const close = (store: Store) => (store === named ? undefined : store.close());
  const open = async () => {
    await use.closed;
    const store = typeof named === 'string' ? await openStore(named, { allowUnsafeRedis }) : named;
    const shared = new SharedStore(store);
    await shared.start().catch(async (error) => {
      await close(store);
      throw error;
    });
    return shared;
  };
  use.rooms++;
  use.shared ??= open();
  const opening = use.shared;
  const done = async () => {
    if (--use.rooms > 0) return;
    use.shared = undefined;
    use.closed = opening.then((shared) => shared.stop().then(() => close(shared.store))).catch(() => {});
    await use.closed;
  };
  try {
    return { shared: await opening, done };
  } catch (error) {
    await done();
    throw error;
  }
}
