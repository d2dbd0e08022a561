import { expect, test } from 'vitest';
import { lookInto, serveLedger } from '../support/ledger.ts';
import { emptyStore } from '../support/serve.ts';
import { expectNothingLost, joinAsOperator, ownersOf, playWorlds, sharesOf } from '../support/workers.ts';

test('separate servers even out after a restart, and a world moves or a server drains when told to', async () => {
  const location = await emptyStore('redis');
  const [first, stopped] = await Promise.all([0, 1].map(() => serveLedger({ store: location })));
  const store = await lookInto(location);
  const players = await playWorlds(first.url, 8);
  const shares = () => sharesOf(store, players);
  await expect.poll(shares).toEqual([4, 4]);
  expect(await stopped.stop()).toBe(0);
  await expect.poll(shares).toEqual([8]);
  const [firstId] = await ownersOf(store, players);
  const [{ world }] = players;
  const placement = await joinAsOperator(location);
  await expect(placement.move(world.id)).rejects.toThrow('No other process can take the world');
  await expect(placement.drain(firstId, true)).rejects.toThrow('No other process could take its worlds');
  await expect(placement.drain('nobody', true)).rejects.toMatchObject({ code: 'not_found' });

  const second = await serveLedger({ store: location });
  await expect.poll(shares).toEqual([4, 4]);
  const secondId = (await ownersOf(store, players)).find((id) => id !== firstId);
  await placement.drain(firstId, true);
  await expect.poll(() => ownersOf(store, players)).toEqual(players.map(() => secondId));
  await expect(placement.move(world.id, firstId)).rejects.toMatchObject({ code: 'conflict' });
  // A drained server still answers, and passes new worlds on.
  players.push(...(await playWorlds(first.url, 2)));
  expect(await shares()).toEqual([10]);
  await placement.drain(firstId, false);
  expect(await placement.move(world.id, firstId)).toBe(firstId);
  expect((await store.getWorld(world.id)).owner.processId).toBe(firstId);
  await expect.poll(shares).toEqual([5, 5]);
  expect((await store.getWorld(world.id)).owner.processId).toBe(firstId);

  // The lighter server is frozen, and is passed over.
  players.push(...(await playWorlds(first.url, 1)));
  second.signal('SIGSTOP');
  const [late] = await playWorlds(first.url, 1);
  expect(await ownersOf(store, [late])).toEqual([firstId]);
  second.signal('SIGCONT');
  await expectNothingLost(players);
});
