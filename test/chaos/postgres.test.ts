import { expect, test } from 'vitest';
import { failoverTarget } from '../support/postgres.ts';
import { killRooms } from '../support/rooms/kills.ts';
import { emptyStore } from '../support/serve.ts';
import { killStore } from '../support/store-kills.ts';

test('two servers play on through the loss of a primary whose standby lags, and lose nothing', async () => {
  const result = await killStore({
    target: await failoverTarget(),
    kills: 1,
    seed: 1,
    rooms: 4,
    lagShare: 1,
  });
  expect(result).toMatchObject({ ticksLost: 0, answersLost: 0, doubled: 0 });
  expect(result.answers).toBeGreaterThan(0);
});

test('stock clients of five SavedRooms ride through a kill of their server, and lose nothing', async () => {
  const { problems, rides } = await killRooms({ store: await emptyStore('postgres'), kills: 1, seed: 7 });
  expect(problems).toEqual([]);
  expect(rides).toBeGreaterThan(0);
});
