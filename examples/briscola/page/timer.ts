import { find } from './dom.ts';
import type { Match } from './player.ts';

/**
 * Draws the time left for a move. The server's alarm is what counts: this starts when the page first sees a turn,
 * which it remembers through a reload. Returns a function that stops it.
 */
export function runTimer(match: Pick<Match, 'view' | 'worldId'>): () => void {
  function draw() {
    const { phase, moves, turnSeconds } = match.view;
    find('#timer').hidden = phase !== 'playing';
    const turn = `${match.worldId} ${phase} ${moves}`;
    if (sessionStorage.turn !== turn) Object.assign(sessionStorage, { turn, turnBegan: Date.now() });
    const left = Math.max(0, turnSeconds - (Date.now() - Number(sessionStorage.turnBegan)) / 1000);
    find<HTMLMeterElement>('#timer meter').value = left / turnSeconds;
    find('#timer span').textContent = `${Math.ceil(left)} s`;
  }
  const timer = setInterval(draw, 100);
  draw();
  return () => clearInterval(timer);
}
