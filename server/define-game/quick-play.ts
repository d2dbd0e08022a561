import { randomInt } from 'node:crypto';
import type { Logger } from 'pino';
import { hasCode, TidekeepError } from '../../shared/protocol/errors.ts';
import { limits } from '../../shared/protocol/limits.ts';
import { formerCharacter } from '../accounts/characters.ts';
import { enterSession, memberOf, roleOf } from '../accounts/members.ts';
import {
  holdSeat,
  isBanned,
  isDeserted,
  isJoinable,
  presentMembers,
  seatTags,
  withDeserted,
  withSeatTags,
} from '../accounts/open-worlds.ts';
import type { Player } from '../accounts/players.ts';
import { blankRecord, changeWorld, draftWorld, listWorlds, storeWorld } from '../accounts/worlds.ts';
import { Calls } from '../core/calls.ts';
import type { Core } from '../core/core.ts';
import { skippingDamage } from '../storage/damage.ts';
import { hashSecret } from '../storage/ids.ts';
import { versionOf } from '../storage/migrations.ts';
import type { Store, StoredWorld, WorldRecord } from '../storage/store.ts';
import { validate } from '../storage/validate.ts';
import { type Game, requireGame } from './define-game.ts';
import { characterIds, createState } from './snapshot.ts';

/** Plain data, so that it can go to another process. */
export interface QuickPlayRequest {
  game: string;
  options?: unknown;
  player: Player;
  session?: string;
}

interface Pool {
  game: Game;
  options: string;
  tag: string;
}

interface Waiter {
  request: QuickPlayRequest;
  resolve(worldId: string): void;
  reject(error: unknown): void;
}

const CALL_PATIENCE_MS = 1500;

function canonical(_key: string, value: unknown): unknown {
  if (typeof value === 'bigint') return String(value);
  if (value instanceof Set || value instanceof Map) return [...value];
  if (typeof value !== 'object' || value === null || Array.isArray(value)) return value;
  return Object.fromEntries(Object.entries(value).sort(([a], [b]) => (a < b ? -1 : 1)));
}

export function requireOpenGame(games: readonly Game[], id: string): Game {
  const game = requireGame(games, id);
  if (game.open) return game;
  throw new TidekeepError(
    'forbidden',
    `The game "${id}" has no open worlds. Its definition needs \`open: true\``,
  );
}

/** The options with their defaults, as JSON that is the same whenever they are. Players meet only if theirs are equal. */
export function poolOptions(game: Game, given?: unknown): string {
  const parsed = validate(game.options, given ?? {}, 'bad_request', 'options');
  const options = JSON.stringify(parsed ?? null, canonical);
  if (Buffer.byteLength(options) <= limits.openWorldOptionsBytes) return options;
  throw new TidekeepError(
    'too_large',
    `Quick play takes up to ${limits.openWorldOptionsBytes} bytes of options`,
  );
}

/** An owner or a friend who asks for quick play does not mean the world that they have opened to it. */
function isHost(record: WorldRecord, { id }: Player): boolean {
  const member = memberOf(record, id);
  return member !== undefined && roleOf(record, member) === 'friend';
}

const withSeat = (record: WorldRecord, game: Game, { player, session }: QuickPlayRequest) =>
  enterSession(holdSeat(record, player, characterIds(game), Date.now()), player, { session });

/** Finds strangers a seat in an open world. */
export class QuickPlay {
  readonly #store: Store;
  readonly #calls: Calls<{ findOrMake(request: QuickPlayRequest): Promise<string> }>;
  /** By pool, while anyone is waiting in it. */
  readonly #queues = new Map<string, Waiter[]>();

  constructor(
    private readonly core: Core,
    private readonly games: readonly Game[],
    log: Logger,
  ) {
    this.#store = skippingDamage(core.store, (err) =>
      log.error({ err }, 'quick play passed over a damaged world'),
    );
    this.#calls = new Calls('tidekeep-quick-play', core, {
      findOrMake: (request) => this.#findOrMakeHere(request),
    });
  }

  listen(): Promise<void> {
    return this.#calls.listen();
  }

  /** Holds a seat in a world that exists, and resolves to its id. Nothing, if none has room. */
  find(request: QuickPlayRequest): Promise<string | undefined> {
    const pool = this.#poolOf(request);
    return this.#find(pool, request, () => this.#listPool(pool));
  }

  /**
   * The same, but makes a world if need be. Two who come at once would each make one and never meet, so every
   * process sends a pool's requests to the same process, which decides on them together.
   */
  async findOrMake(request: QuickPlayRequest): Promise<string> {
    const { tag } = this.#poolOf(request);
    const rank = (id: string) => hashSecret(`${id} ${tag}`);
    // Tools hold leases too, but report nothing.
    const ahead = (await this.#store.listProcesses())
      .filter(({ id, report }) => report && rank(id) < rank(this.core.processId))
      .sort((a, b) => (rank(a.id) < rank(b.id) ? -1 : 1));
    for (const { id } of ahead) {
      try {
        const worldId = await this.#calls.call(id, CALL_PATIENCE_MS, 'findOrMake', request);
        if (worldId) return worldId;
      } catch (error) {
        // The request is sound here, so that process has other games, or another release of this one.
        if (!hasCode(error, 'bad_request', 'forbidden')) throw error;
      }
    }
    return this.#findOrMakeHere(request);
  }

  /** Throws if the player may not enter one more open world. */
  async requireRoomFor({ id, unlimited }: Player): Promise<void> {
    const most = limits.openWorldsPerPlayer;
    if (
      !unlimited &&
      (await this.#store.listWorldIds({ tag: seatTags.player(id) }, { partial: true })).length >= most
    )
      throw new TidekeepError('quota', `You are in ${most} open worlds. Finish or leave one first`);
  }

  #poolOf(request: QuickPlayRequest): Pool {
    const game = requireOpenGame(this.games, request.game);
    const options = poolOptions(game, request.options);
    return { game, options, tag: seatTags.pool(game.id, options) };
  }

  /** Deserted worlds are taken out of the pool as they are met. */
  async #listPool({ game, tag }: Pool): Promise<StoredWorld[]> {
    const offered: StoredWorld[] = [];
    for (const stored of await listWorlds(this.#store, { tag })) {
      if (!isDeserted(stored, game, Date.now())) offered.push(stored);
      else
        await this.#store.updateWorld(stored.record.id, (record) => withSeatTags(withDeserted(record, true)));
    }
    return offered;
  }

  async #find(
    { game, options }: Pool,
    request: QuickPlayRequest,
    listPool: () => Promise<StoredWorld[]>,
  ): Promise<string | undefined> {
    const { player, session } = request;
    const now = Date.now();
    const isPlayable = ({ record, head }: StoredWorld) =>
      record.parked === undefined && head.gameVersion <= versionOf(game);
    // A request that is sent again, or by a player who is still waiting for others, leads to the same world.
    const isWaitedIn = ({ record }: StoredWorld) => {
      const member = memberOf(record, player.id);
      if (record.game !== game.id || record.open?.options !== options) return false;
      if (isHost(record, player)) return false;
      const isSameRequest = session !== undefined && member?.session === session;
      return isSameRequest || member?.heldUntil !== undefined || isJoinable(record, now);
    };
    const own = await listWorlds(this.#store, { tag: seatTags.player(player.id) });
    const waitedIn = own.filter(isPlayable).filter(isWaitedIn);
    // Company comes before a world of their own that everyone has left, unless they may enter no other.
    const mayEnterMore = player.unlimited || own.length < limits.openWorldsPerPlayer;
    const deserted = waitedIn.filter((stored) => mayEnterMore && isDeserted(stored, game, now));
    const again = await this.#holdInFirst(
      waitedIn.filter((stored) => !deserted.includes(stored)),
      game,
      request,
    );
    if (again) return again;
    await this.requireRoomFor(player);
    const isOpenTo = ({ record }: StoredWorld) =>
      !isHost(record, player) && !formerCharacter(record, player.id) && !isBanned(record, player.id);
    const fullness = ({ record }: StoredWorld) => presentMembers(record, now).length;
    const candidates = (await listPool())
      .filter(isPlayable)
      .filter(isOpenTo)
      .filter(({ record }) => isJoinable(record, now))
      .sort((a, b) => fullness(b) - fullness(a) || a.record.createdAt - b.record.createdAt);
    return this.#holdInFirst([...candidates, ...deserted], game, request);
  }

  async #holdInFirst(
    worlds: StoredWorld[],
    game: Game,
    request: QuickPlayRequest,
  ): Promise<string | undefined> {
    for (const { record, position } of worlds) {
      try {
        return (
          await changeWorld(this.#store, record.id, (current) => withSeat(current, game, request), {
            record,
            position,
          })
        ).id;
      } catch (error) {
        if (!hasCode(error, 'world_full', 'closed', 'forbidden', 'not_found')) throw error;
      }
    }
    return undefined;
  }

  #findOrMakeHere(request: QuickPlayRequest): Promise<string> {
    const pool = this.#poolOf(request);
    const queue = this.#queues.get(pool.tag) ?? [];
    if (queue.length >= limits.quickPlayQueue)
      throw new TidekeepError('rate_limited', 'Too many players are waiting for a new world. Try again');
    return new Promise((resolve, reject) => {
      queue.push({ request, resolve, reject });
      if (!this.#queues.has(pool.tag)) void this.#drain(pool, queue);
    });
  }

  /** Seats all who are waiting together, so that a crowd waits for a few writes and not for one each. */
  async #drain(pool: Pool, queue: Waiter[]): Promise<void> {
    this.#queues.set(pool.tag, queue);
    while (queue.length > 0) {
      // A player's second request waits for the next round, where it finds the seat of their first.
      const byPlayer = new Map<string, Waiter>();
      for (const waiter of queue.splice(0)) {
        const { id } = waiter.request.player;
        if (byPlayer.has(id)) queue.push(waiter);
        else byPlayer.set(id, waiter);
      }
      await this.#seatAll(pool, [...byPlayer.values()]);
    }
    this.#queues.delete(pool.tag);
  }

  async #seatAll(pool: Pool, waiters: Waiter[]): Promise<void> {
    let listed: Promise<StoredWorld[]> | undefined;
    const listPool = () => (listed ??= this.#listPool(pool));
    const unseated: Waiter[] = [];
    const find = async (waiter: Waiter) => {
      const worldId = await this.#find(pool, waiter.request, listPool);
      if (worldId) waiter.resolve(worldId);
      else unseated.push(waiter);
    };
    await Promise.all(waiters.map((waiter) => find(waiter).catch(waiter.reject)));
    const making: Promise<unknown>[] = [];
    while (unseated.length > 0) {
      const party = unseated.splice(0, pool.game.maxPlayers);
      const made = this.#make(
        pool,
        party.map(({ request }) => request),
      );
      making.push(...party.map(({ resolve, reject }) => made.then(resolve, reject)));
    }
    await Promise.all(making);
  }

  async #make({ game, options }: Pool, party: QuickPlayRequest[]): Promise<string> {
    const state = createState(game, { seed: randomInt(2 ** 31), options: party[0]?.options });
    const draft = await draftWorld(game, state, game.title);
    let record: WorldRecord = { ...blankRecord(draft), open: { options, seats: game.maxPlayers } };
    for (const request of party) record = withSeat(record, game, request);
    return (await storeWorld(this.#store, draft, withSeatTags(record))).record.id;
  }
}
