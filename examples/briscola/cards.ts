/** Strongest first. A card is its rank and its suit, such as `AH`. */
export const RANKS = 'A3KQJ76542';
export const POINTS = [11, 10, 4, 3, 2];
export const CARDS = [...'SHDC'].flatMap((suit) => [...RANKS].map((rank) => rank + suit));

export const pointsOf = (card: string) => POINTS[RANKS.indexOf(card[0])] ?? 0;
export const beats = (card: string, led: string, trump: string) =>
  card[1] === led[1] ? RANKS.indexOf(card[0]) < RANKS.indexOf(led[0]) : card[1] === trump[1];
