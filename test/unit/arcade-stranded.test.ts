import { expect, test } from 'vitest';
import { isStranded } from '../../client/arcade/session.ts';

const ship = (present, health) => ({ present, health });

test.each([
  ['a wreck whose flying friend is away', [ship(true, 0), ship(false, 50)], true],
  ['a wreck whose friend is here', [ship(true, 0), ship(true, 50)], false],
  ['a whole ship in a room that is closing', [ship(false, 100)], false],
])('waiting for a rescue: %s', (_, ships, stranded) => {
  expect(isStranded({ clock: { phase: 'playing' }, players: new Map(ships.entries()) })).toBe(stranded);
});
