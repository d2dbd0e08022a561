import type { Identity } from '../../shared/protocol/http.ts';
import { hashSecret, isId, matchesHash, newId, newSecret } from '../storage/ids.ts';
import type { Member, PlayerRecord, Store } from '../storage/store.ts';
import { holdsSanction } from './standing.ts';

/** Whoever is making a request. */
export type Player = Pick<PlayerRecord, 'id' | 'name' | 'colour' | 'unlimited'> & Pick<Member, 'account'>;

export async function createGuest(store: Store, name: string, unlimited: boolean): Promise<Identity> {
  const id = newId();
  const token = `${id}.${newSecret()}`;
  await store.putPlayer({ id, name, tokenHash: hashSecret(token), unlimited, createdAt: Date.now() });
  return { playerId: id, token };
}

export async function findGuest(store: Store, token: string): Promise<PlayerRecord | undefined> {
  const [id = ''] = token.split('.', 1);
  const guest = isId(id) ? await store.getPlayer(id) : undefined;
  return guest && matchesHash(token, guest.tokenHash) ? guest : undefined;
}

const GUESTS_AT_ONCE = 100;

/** Deletes the guests that were made before a time and are in no world, and counts them. A ban is kept. */
export async function pruneGuests(store: Store, madeBefore: number): Promise<number> {
  const ids = await store.listPlayerIds();
  const prune = async (id: string) => {
    const guest = await store.getPlayer(id);
    return !!guest && guest.createdAt < madeBefore && !holdsSanction(guest) && store.deletePlayer(id);
  };
  let count = 0;
  for (let start = 0; start < ids.length; start += GUESTS_AT_ONCE) {
    count += (await Promise.all(ids.slice(start, start + GUESTS_AT_ONCE).map(prune))).filter(Boolean).length;
  }
  return count;
}

/** An account's id can be any text, so ours is its hash. */
export const playerIdOfAccount = (account: string): string => hashSecret(account);

/** A player whom the developer's own check vouches for. */
export const outsidePlayer = ({ id, name }: { id: string; name: string }): Player => ({
  id: playerIdOfAccount(id),
  account: id,
  name,
  unlimited: false,
});
