import { expect, test } from 'vitest';
import { firstJoin, keepTrying, rejoin, rejoinAfterSilence } from '../../shared/net/retry.ts';

test.each([
  ['a first join', firstJoin, { seatMs: 2000, welcomeMs: 4000 }],
  ['a rejoin after a closed socket', rejoin, { seatMs: 6000, welcomeMs: 4000 }],
  ['a rejoin after a silence', rejoinAfterSilence, { seatMs: 1000, welcomeMs: 2000 }],
])('%s waits so long for a seat and for the welcome', async (_, policy, first) => {
  const tries = [];
  await keepTrying(
    policy,
    () => true,
    async (timeouts) => {
      if (tries.push(timeouts) === 1) throw new Error('No answer');
    },
  );
  expect(tries).toEqual([first, { seatMs: 2500, welcomeMs: 5000 }]);
});
