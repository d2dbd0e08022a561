import { Room } from '@colyseus/core';
import { expect, onTestFinished, test } from 'vitest';
import { privateMembers, requirePrivateMembers } from '../../server/colyseus/members.ts';

const members = privateMembers().flatMap(([owner, sample, names]) =>
  names.map((name) => ({ title: `${owner}.${String(name)}`, sample, name })),
);

test.each(members)('Colyseus has $title', ({ sample, name }) => {
  expect(name in sample).toBe(true);
});

test('a Colyseus that lacks one is refused by its name', () => {
  const { _reserveSeat } = Room.prototype;
  onTestFinished(() => void Object.assign(Room.prototype, { _reserveSeat }));
  requirePrivateMembers();
  delete Room.prototype._reserveSeat;
  expect(requirePrivateMembers).toThrow('lacks Room._reserveSeat, which');
});
