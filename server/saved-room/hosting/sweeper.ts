// Resumes the rooms of a process that has ended without waiting for a client to ask, so that lobbies list them,
// their timers go on, and one that nobody comes back to ends.
import { logger, matchMaker } from '@colyseus/core';
import pLimit from 'p-limit';
import { isStoreError, messageOf } from '../../../shared/protocol/errors.ts';
import { gameOfRoom, runningTag } from '../room-save.ts';
import type { RoomHost } from './room-host.ts';

const CHECK_MS = 500;
/** For a room that was released with no process ending, and for listings that Colyseus removed by mistake. */
const CHECKS_PER_SWEEP = 20;
const RESUMES_AT_ONCE = 8;

export class Sweeper {
  #processes = '';
  #checks = 0;
  #timer: NodeJS.Timeout | undefined;
  #started: Promise<void> | undefined;
  #isStopped = false;

  constructor(
    private readonly host: RoomHost,
    private readonly roomNames: () => string[],
  ) {}

  /** Resolves once the rooms that are free now have been resumed. */
  start(): Promise<void> {
    this.sweepSoon();
    this.#started ??= this.#check();
    return this.#started;
  }

  sweepSoon(): void {
    this.#processes = '';
  }

  stop(): void {
    this.#isStopped = true;
    clearTimeout(this.#timer);
  }

  async #check(): Promise<void> {
    const { core } = this.host;
    try {
      const processes = String((await core.store.listProcesses()).map(({ id }) => id).sort());
      const isDue = processes !== this.#processes || ++this.#checks % CHECKS_PER_SWEEP === 0;
      this.#processes = processes;
      if (isDue && !core.stopping) await this.#sweep();
    } catch {
      // The loop reports a store that is away.
      this.sweepSoon();
    }
    if (!this.#isStopped) this.#timer = setTimeout(() => this.#check(), CHECK_MS).unref();
  }

  async #sweep(): Promise<void> {
    const { core, failed } = this.host;
    const lists = this.roomNames().map((name) =>
      core.store.listWorldIds({ tag: runningTag(gameOfRoom(name)) }, { partial: true }),
    );
    const isWanted = (id: string) => !core.placement.isDrained && !core.leases.has(id) && !failed.has(id);
    const ids = (await Promise.all(lists)).flat().filter(isWanted);
    // Each process goes through them in an order of its own, so that they share them out.
    const shuffled = ids.map((id) => ({ id, rank: Math.random() })).sort((a, b) => a.rank - b.rank);
    await pLimit(RESUMES_AT_ONCE).map(shuffled, ({ id }) => this.#resume(id));
    await matchMaker.restoreMissingRoomCaches();
  }

  async #resume(id: string): Promise<void> {
    const { core, failed } = this.host;
    try {
      const stored = await core.store.getWorld(id);
      if (stored) await this.host.resumeIfFree(stored);
    } catch (error) {
      const isStoreAway = isStoreError(error) || !(await core.store.listProcesses().catch(() => false));
      if (isStoreAway || core.stopping) return this.sweepSoon();
      failed.add(id);
      logger.error(`The saved room ${id} cannot be resumed, and is left as it is: ${messageOf(error)}`);
    }
  }
}
