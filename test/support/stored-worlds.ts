import { onTestFinished } from 'vitest';
import { openStore } from '../../server/storage/stores/open-store.ts';

/** A store that is closed when the test ends. */
export async function openForTest(location, options = {}) {
  const store = await openStore(location, options);
  onTestFinished(() => store.close());
  return store;
}

export * from '../../server/testing/contract/samples.ts';
