import {
  MOST_ROWS,
  type Page,
  type PageQuery,
  type PlayerDetail,
  type PlayerRow,
  type Reach,
} from '../../shared/protocol/console.ts';
import { TidekeepError } from '../../shared/protocol/errors.ts';
import { playerIdOfAccount } from '../accounts/players.ts';
import { accountRecord, withBan, withoutBan, withTokensRevoked } from '../accounts/standing.ts';
import { isId } from '../storage/ids.ts';
import type { PlayerRecord, Store } from '../storage/store.ts';
import { tryDecodePlayer } from '../storage/stores/decode.ts';
import type { OperatorConsole } from './console.ts';
import type { Connection } from './local-rooms.ts';
import { type Abortable, scan } from './search.ts';

/** A player with a record, or one who is known only from a world or a socket. */
export type FoundPlayer = Pick<PlayerRecord, 'id' | 'name' | 'account'> &
  Partial<PlayerRecord> & { isAnonymous?: boolean };

function rowOf(player: FoundPlayer, connections: Connection[]): PlayerRow {
  const { id, name, account, createdAt, ban, revokedAt, isAnonymous } = player;
  const kind = isAnonymous ? 'session' : account === undefined ? 'guest' : 'account';
  const playingIn = connections.filter(({ playerId }) => playerId === id).map(({ worldId }) => worldId);
  return { id, name, kind, account, createdAt, ban, revokedAt, playingIn: [...new Set(playingIn)] };
}

export class ConsolePlayers {
  constructor(private readonly operator: OperatorConsole) {}

  get #store(): Store {
    return this.operator.core.store;
  }

  async search({ banned, ...query }: PageQuery & Abortable & { banned?: boolean }): Promise<Page<PlayerRow>> {
    const known = !query.cursor && !banned && query.search;
    const exact = known ? await this.#find(known) : undefined;
    // An account's id is often a name, which may be the start of other names.
    const { rows, next } =
      exact && exact.id === known
        ? { rows: [], next: undefined }
        : await scan(this.#store, 'player', {
            ...query,
            field: banned ? 'ban' : undefined,
            decode: tryDecodePlayer,
            textsOf: ({ id, name, account }) => [id, name, account],
          });
    const players: FoundPlayer[] = exact ? [exact, ...rows.filter(({ id }) => id !== exact.id)] : rows;
    const { connections } = await this.#connectionsOf(players.map(({ id }) => id));
    return { rows: players.map((player) => rowOf(player, connections)), next };
  }

  /** By a player's id, the id of one of the developer's own accounts, or the session id of a client with neither. */
  async require(known: string): Promise<FoundPlayer> {
    const player = await this.#find(known);
    if (!player) throw new TidekeepError('not_found', 'There is no such player');
    return player;
  }

  async detail(player: FoundPlayer): Promise<PlayerDetail> {
    const { connections, silent } = await this.#connectionsOf([player.id]);
    const row = rowOf(player, connections);
    const worldIds = new Set([...row.playingIn, ...(await this.#store.listWorldIds(player.id))]);
    return { ...row, silent, worlds: await this.operator.worlds.rowsOf([...worldIds].slice(0, MOST_ROWS)) };
  }

  kick({ id }: FoundPlayer): Promise<Reach> {
    return this.operator.reach('kick', id);
  }

  /** Here and in `revoke` the record changes first, so that a client which is put out cannot come straight back. */
  async ban(player: FoundPlayer, reason?: string): Promise<Reach> {
    await this.#change(player, (record) => withBan(record, reason));
    return this.kick(player);
  }

  async revoke(player: FoundPlayer): Promise<Reach> {
    await this.#change(player, withTokensRevoked);
    return this.kick(player);
  }

  async unban(player: FoundPlayer): Promise<void> {
    if (!player.ban) throw new TidekeepError('conflict', 'The player is not banned');
    await this.#change(player, withoutBan);
  }

  async #change(player: FoundPlayer, change: (record: PlayerRecord) => PlayerRecord): Promise<void> {
    if (player.isAnonymous)
      throw new TidekeepError(
        'conflict',
        'The server knows this client only by its session, so it can only be kicked',
      );
    await this.#store.updatePlayer(player.id, (record) => change(record ?? accountRecord(player)));
  }

  async #connectionsOf(ids: string[]) {
    const { answers, silent } = await this.operator.askAll('connectionsOf', ids);
    return { connections: answers.flat(), silent };
  }

  async #find(known: string): Promise<FoundPlayer | undefined> {
    const ids = [known, playerIdOfAccount(known)].filter(isId);
    for (const id of ids) {
      const player = (await this.#store.getPlayer(id)) ?? (await this.#findMember(id));
      if (player) return player;
    }
    const [connection] = (await this.#connectionsOf(ids)).connections;
    if (!connection) return undefined;
    const { playerId: id, name, account, isAnonymous } = connection;
    return { id, name, account, isAnonymous };
  }

  /** An account has no record until it first comes, but the server may have given it a place in a world. */
  async #findMember(id: string): Promise<FoundPlayer | undefined> {
    const [worldId] = await this.#store.listWorldIds(id);
    const stored = worldId === undefined ? undefined : await this.#store.getWorld(worldId);
    const member = stored?.record.members.find(({ playerId }) => playerId === id);
    return member && { id, name: member.name, account: member.account };
  }
}
