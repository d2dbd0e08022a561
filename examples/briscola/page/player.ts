import { type SessionOf, TidekeepClient, TidekeepError } from 'tidekeep/client';
import type { game } from '../game.ts';

export type Briscola = typeof game;
export type Match = SessionOf<Briscola>;

export interface Rating {
  name: string;
  rating: number;
  games: number;
}

/** A guest whom this browser remembers under `key`. */
export class Guest extends TidekeepClient {
  constructor(private readonly key: string) {
    super({ url: location.origin, token: localStorage.getItem(key) ?? undefined });
  }

  /** Forgets a token that the server does not know, as after a move to an empty store. */
  async profile() {
    try {
      return this.token ? await this.me() : undefined;
    } catch (error) {
      if (!(error instanceof TidekeepError && error.code === 'unauthorized')) throw error;
      this.token = undefined;
      return undefined;
    }
  }

  async signIn(name: string): Promise<void> {
    if (await this.profile()) await this.renamePlayer(name);
    else localStorage.setItem(this.key, (await this.createPlayer(name)).token);
  }
}

export const player = new Guest('player');

async function askRatings<Answer>(query = ''): Promise<Answer> {
  const response = await fetch(`/ratings${query}`);
  if (!response.ok) throw new Error('The ratings are not available');
  return response.json();
}

export const topRatings = () => askRatings<Rating[]>();
export const ratingOf = (playerId: string) =>
  askRatings<Rating>(`?${new URLSearchParams({ account: playerId })}`);
