import { join } from 'node:path';
import { open, type RootDatabase, type Transaction } from 'lmdb';

/**
 * Marks the one server of a folder, for exactly as long as its process exists. Node has no file locks, but
 * LMDB backs each reader's slot with one. So the lock is the only slot of an empty database: the kernel keeps
 * it for a frozen process, frees it for a killed one, and is not misled by another container's process ids.
 */
export class ServerLock {
  #database?: RootDatabase;
  #reader?: Transaction;

  constructor(
    private readonly folder: string,
    private readonly isReadOnly: boolean,
  ) {}

  /** False when another has it. */
  take(): boolean {
    if (this.isHeld()) return this.#reader !== undefined;
    try {
      this.#reader = this.#swept().useReadTransaction();
      return true;
    } catch (error) {
      if (this.isHeld()) return false;
      throw error;
    }
  }

  isHeld(): boolean {
    if (this.isReadOnly) return false;
    return this.#reader !== undefined || /\d/.test(this.#swept().readerList());
  }

  async release(): Promise<void> {
    const database = this.#database;
    const reader = this.#reader;
    this.#database = this.#reader = undefined;
    reader?.done();
    await database?.close();
  }

  #swept(): RootDatabase {
    this.#database ??= open({ path: join(this.folder, 'server.mdb'), maxReaders: 1, overlappingSync: false });
    this.#database.readerCheck();
    return this.#database;
  }
}
