import { pointsOf } from '../cards.ts';
import { make } from './dom.ts';

const suits: Record<string, [sign: string, name: string]> = {
  S: ['♠', 'spades'],
  H: ['♥', 'hearts'],
  D: ['♦', 'diamonds'],
  C: ['♣', 'clubs'],
};
const ranks: Record<string, string> = { A: 'Ace', K: 'King', Q: 'Queen', J: 'Jack' };

/** U+FE0E keeps a phone from drawing the sign as an emoji. */
export const signOf = (card: string) => `${suits[card[1]][0]}\ufe0e`;
export const shortName = (card: string) => card[0] + signOf(card);

export function cardFace(card: string, tag: 'div' | 'button' = 'div'): HTMLElement {
  const [rank, suit] = card;
  const points = pointsOf(card);
  return make(
    tag,
    {
      className: `card suit-${suit}`,
      role: tag === 'div' ? 'img' : null,
      ariaLabel: `${ranks[rank] ?? rank} of ${suits[suit][1]}`,
    },
    make('b', {}, rank),
    make('span', {}, signOf(card)),
    make('small', {}, points > 0 ? `${points} pts` : ''),
  );
}

export const cardBack = (): HTMLElement => make('div', { className: 'card back' });
