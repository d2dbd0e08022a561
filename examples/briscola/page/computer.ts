// An opponent for when nobody else is about. It is one more guest, run by this page, and sees only its own hand.
import { beats, pointsOf } from '../cards.ts';
import { type Briscola, Guest, type Match } from './player.ts';

/** Long enough to read the last trick. */
const THINKING_MS = 1300;

const computer = new Guest('computer');

/** Takes what is worth taking as cheaply as it can, and otherwise throws away the least. */
function choose(hand: string[], led: string, trump: string): string {
  const isTrump = (card: string) => card[1] === trump[1];
  const cost = (card: string) => pointsOf(card) + (isTrump(card) ? 5 : 0);
  const cheapestFirst = hand.toSorted((a, b) => cost(a) - cost(b));
  const winners = cheapestFirst.filter((card) => led && beats(card, led, trump));
  const plainWinner = winners.findLast((card) => !isTrump(card));
  return plainWinner ?? (led && pointsOf(led) >= 3 ? winners[0] : undefined) ?? cheapestFirst[0];
}

export async function seatComputer(worldId: string): Promise<Match> {
  await computer.signIn('Computer');
  const match = await computer.join<Briscola>(worldId);
  let timer: number | undefined;
  function think() {
    clearTimeout(timer);
    const { phase, turn, table, trump } = match.view;
    if (phase !== 'playing' || turn !== match.character) return;
    const card = choose([...match.mine.hand], table, trump);
    timer = window.setTimeout(() => match.send('play', { card }), THINKING_MS);
  }
  match.on('view', think);
  match.on('rejoined', think);
  think();
  return match;
}

/** Brings the computer back to a match that it was playing before the page was reloaded. */
export async function reseatComputer(worldId: string): Promise<Match | undefined> {
  const worlds = (await computer.profile()) ? await computer.listWorlds() : [];
  return worlds.some(({ id, ended }) => id === worldId && !ended) ? seatComputer(worldId) : undefined;
}
