import type { Engine } from '../../storage/engine.ts';
import { Store } from '../../storage/store.ts';
import { history } from './history.ts';
import { ownership } from './ownership.ts';
import { records } from './records.ts';
import { tasks } from './tasks.ts';

export interface ContractCase {
  name: string;
  /**
   * Rejects if the engine breaks this part of the contract. Each call of `open` must make another connection to one
   * database, which is empty at first. They are closed at the end.
   */
  run(open: () => Engine | Store | Promise<Engine | Store>): Promise<void>;
}

/** What Tidekeep relies on in a store, as cases for any test runner. Surviving a crash is for the engine to prove. */
export const storeContract: ContractCase[] = Object.entries({
  ...records,
  ...ownership,
  ...history,
  ...tasks,
}).map(([name, check]) => ({
  name,
  async run(open) {
    const stores: Store[] = [];
    try {
      await check(async () => {
        const opened = await open();
        const store = opened instanceof Store ? opened : new Store(opened);
        stores.push(store);
        return store;
      });
    } finally {
      await Promise.allSettled(stores.map((store) => store.close()));
    }
  },
}));
