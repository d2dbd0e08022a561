import { expect, test, vi } from 'vitest';
import { warmUp } from '../../server/define-game/warm-up.ts';
import { island } from '../../server/games/island/index.ts';

const watched = () => ({
  ...island,
  step: vi.fn(island.step),
  handlers: { ...island.handlers, move: vi.fn(island.handlers.move) },
});

test("a warm-up plays more than a full journal's ticks, with commands, and ends by itself", async () => {
  const game = watched();
  await warmUp(game, 'siege', () => true);
  expect(game.step.mock.calls.length).toBeGreaterThan(600);
  expect(game.handlers.move).toHaveBeenCalled();
});

test('it runs no further tick once the process has work', async () => {
  const game = watched();
  await warmUp(game, 'siege', () => game.step.mock.calls.length < 10);
  expect(game.step).toHaveBeenCalledTimes(10);
});
