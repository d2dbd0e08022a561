import { expect, test } from 'vitest';
import { stackUnder } from '../../client/island/render/stacking.ts';

const name = (x, y) => ({ x, y, width: 60, height: 16 });

test('a name that covers no other stays where it is', () => {
  expect(stackUnder([name(60, 0), name(0, 16), name(0, -16)], name(0, 0))).toEqual(name(0, 0));
});

test('a name goes under those that it would cover, into the first gap that fits it', () => {
  const others = [name(0, 80), name(-20, 20), name(20, 4)];
  expect(stackUnder(others, name(0, 0))).toEqual(name(0, 36));
});
