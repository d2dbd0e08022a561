import type { Notice } from '../../shared/protocol/room.ts';

/** Tells players how much play the store has lost. In a game of turns, a frame is a move. */
export function wentBackNotice(frames: number, tickRate: number): Notice {
  const [count, unit] =
    tickRate === 0 ? [frames, 'move'] : [Math.ceil((10 * frames) / tickRate) / 10, 'second'];
  const lost = `${count} ${unit}${count === 1 ? '' : 's'}`;
  return {
    code: 'went_back',
    message: `The server's store lost recent play, so the world has gone back by about ${lost}.`,
  };
}
