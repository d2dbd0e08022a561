// Elo ratings in a database of their own, which stands for whatever lies outside the game. It needs `npm install lmdb`.
import { open } from 'lmdb';
import type { Result } from './game.ts';

export interface Rating {
  name: string;
  rating: number;
  games: number;
}

const UNRATED = { name: '', rating: 1200, games: 0 };
const MOST_CHANGE = 32;

export function openRatings(path: string) {
  const database = open({ path });
  const players = database.openDB<Rating, string>({ name: 'players' });
  const rated = database.openDB<Result, string>({ name: 'rated' });
  const of = (account: string): Rating => players.get(account) ?? UNRATED;

  return {
    of,
    best: () =>
      [...players.getRange()]
        .map(({ value }) => value)
        .sort((a, b) => b.rating - a.rating)
        .slice(0, 20),

    /** A crash can make an effect run again. Its key is stored in the same transaction, so it counts only once. */
    async rate(result: Result, key: string) {
      await database.transaction(() => {
        if (rated.doesExist(key)) return;
        rated.put(key, result);
        const before = result.map(({ account }) => of(account));
        for (const [index, { account, name, score }] of result.entries()) {
          const { rating, games } = before[index];
          const expected = 1 / (1 + 10 ** ((before[1 - index].rating - rating) / 400));
          players.put(account, {
            name,
            rating: rating + Math.round(MOST_CHANGE * (score - expected)),
            games: games + 1,
          });
        }
      });
      // Once this resolves, Tidekeep forgets the effect.
      await database.flushed;
    },
  };
}
