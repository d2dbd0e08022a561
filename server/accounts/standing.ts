// Whether the operator has banned a player or revoked their token. Both are kept in the player's record. One of the
// developer's own accounts gets a record when it first comes, so that the operator can find it and its tokens.
import { isStoreError, TidekeepError } from '../../shared/protocol/errors.ts';
import type { Core } from '../core/core.ts';
import { hashSecret, newSecret } from '../storage/ids.ts';
import type { PlayerRecord, Store } from '../storage/store.ts';
import type { Player } from './players.ts';

const USED_TOKENS = 32;
const REVOKED_TOKENS = 1024;

const revoked = () => new TidekeepError('unauthorized', "The server's operator has revoked this token");

/** The hash of a token that nobody has. */
const noToken = () => hashSecret(newSecret());

export function refuseBanned(player: PlayerRecord | undefined): void {
  if (!player?.ban) return;
  const { reason } = player.ban;
  throw new TidekeepError('banned', `You are banned from this server${reason ? `: ${reason}` : ''}`);
}

/** For a socket that arrives: its seat was given before, and the operator may have acted since. */
export async function requireStanding(store: Store, playerId: string, seatedAt: number): Promise<void> {
  const player = await store.getPlayer(playerId);
  refuseBanned(player);
  if ((player?.revokedAt ?? 0) >= seatedAt) throw revoked();
}

export const accountRecord = ({
  id,
  account,
  name,
}: Pick<Player, 'id' | 'account' | 'name'>): PlayerRecord => ({
  id,
  account,
  name,
  tokenHash: noToken(),
  unlimited: false,
  createdAt: Date.now(),
});

/** Refuses an account that is banned or brings a revoked token, and otherwise notes its name and token. */
export async function admitAccount(core: Core, player: Player, token: string | undefined): Promise<void> {
  const hash = token && hashSecret(token);
  const noted = (record = accountRecord(player)): PlayerRecord => {
    refuseBanned(record);
    const { usedHashes = [], revokedHashes = [] } = record;
    if (hash && revokedHashes.includes(hash)) throw revoked();
    const added = hash && !usedHashes.includes(hash) ? [hash] : [];
    if (added.length === 0 && record.name === player.name) return record;
    return { ...record, name: player.name, usedHashes: [...usedHashes, ...added].slice(-USED_TOKENS) };
  };
  const known = await core.store.getPlayer(player.id);
  if (known ? noted(known) === known : await core.isStoreNearlyFull()) return;
  // A full store is no reason to keep a player out.
  await core.store
    .updatePlayer(player.id, noted)
    .catch((error) => isStoreError(error) || Promise.reject(error));
}

export const withBan = (player: PlayerRecord, reason?: string): PlayerRecord => ({
  ...player,
  ban: { at: Date.now(), reason },
});

export const withoutBan = ({ ban, ...player }: PlayerRecord): PlayerRecord => player;

export function withTokensRevoked(player: PlayerRecord): PlayerRecord {
  const { account, usedHashes = [], revokedHashes = [] } = player;
  if (account === undefined) return { ...player, tokenHash: noToken(), revokedAt: Date.now() };
  const all = [...revokedHashes, ...usedHashes].slice(-REVOKED_TOKENS);
  if (all.length === 0)
    throw new TidekeepError('conflict', 'This server knows no token of that account. Ban it instead');
  return { ...player, usedHashes: [], revokedHashes: all, revokedAt: Date.now() };
}

/** Deleting this record would let its player, or a revoked token, back in. */
export const holdsSanction = ({ ban, revokedHashes }: PlayerRecord): boolean => !!(ban ?? revokedHashes);
