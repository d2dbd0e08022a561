import type { Request } from 'express';
import { TidekeepError } from '../../shared/protocol/errors.ts';
import { type Allowance, CREATE_KEY_HEADER } from '../../shared/protocol/http.ts';
import { limits } from '../../shared/protocol/limits.ts';
import { typedText } from '../../shared/protocol/text.ts';
import { findGuest, outsidePlayer, type Player } from '../accounts/players.ts';
import { admitAccount, refuseBanned } from '../accounts/standing.ts';
import type { Core } from '../core/core.ts';
import type { Game } from '../define-game/define-game.ts';
import type { Spender } from '../define-game/quotas.ts';
import { allows, notAllowed } from '../define-game/secrets.ts';
import { validate } from '../storage/validate.ts';
import { rateLimiter } from '../workers/shared-limits.ts';
import { quotaAddress } from './addresses.ts';
import { type AdminToken, isSecret } from './admin-token.ts';

type Account = ReturnType<typeof outsidePlayer>;
type Known = { id: string | number; name: string } | null | undefined;

/** Your own identity check: who holds this bearer token, or nothing to refuse it. It replaces guests. */
export type Identify = (token: string, request: Request) => Known | Promise<Known>;

export const playerName = typedText(limits.playerNameLength);

export const bearerToken = (request: Request): string | undefined =>
  /^Bearer +(\S+)$/i.exec(request.get('Authorization') ?? '')?.[1];

export const spenderOf = (request: Request, player: Player | undefined): Spender => ({
  address: quotaAddress(request.ip),
  unlimited: player?.unlimited ?? false,
});

const unknownToken = () => new TidekeepError('unauthorized', 'This server does not know that player token');

const MINUTE = 60;
const HOUR = 3600;
const rates = {
  requests: { points: limits.requestsPerAddressPerMinute, duration: MINUTE },
  'new players': { points: limits.newPlayersPerAddressPerHour, duration: HOUR },
  'new worlds': { points: limits.newWorldsPerAddressPerHour, duration: HOUR },
  'lists of open worlds': { points: limits.openWorldListsPerAddressPerMinute, duration: MINUTE },
};

/** Works out who is calling, and holds them to their rates. */
export class Callers {
  readonly #limiters = new Map(Object.entries(rates).map(([name, rate]) => [name, rateLimiter(name, rate)]));

  constructor(
    private readonly core: Core,
    private readonly adminToken: AdminToken,
    readonly identify: Identify | undefined,
    private readonly createKey?: string,
  ) {}

  isAdmin(request: Request): boolean {
    return this.adminToken.isIn(request);
  }

  requireAdmin(request: Request): void {
    this.adminToken.require(request);
  }

  /** The admin may do what a game closes to its players. */
  requireAllowed(request: Request, game: Game, what: Allowance): void {
    if (!allows(game, what) && !this.isAdmin(request)) throw notAllowed(game, what);
  }

  requireCreateKey(request: Request): void {
    if (!this.createKey || this.isAdmin(request)) return;
    const given = request.get(CREATE_KEY_HEADER) ?? '';
    if (isSecret(given, this.createKey)) return;
    const cause = given ? 'That is not the key for new worlds' : 'New worlds on this server need a key';
    throw new TidekeepError('key_needed', cause);
  }

  async requirePlayer(request: Request): Promise<Player> {
    const [player] = await this.requirePlayerAnd(request, async () => {});
    return player;
  }

  /**
   * `read` runs in the same round trip to the store as the look-up of the caller, and so after a slow `identify`.
   * A caller who is refused learns nothing of how it went.
   */
  async requirePlayerAnd<Read>(request: Request, read: () => Promise<Read>): Promise<[Player, Read]> {
    const token = bearerToken(request);
    if (!token)
      throw new TidekeepError('unauthorized', 'Send a player token as "Authorization: Bearer <token>"');
    const identified = this.identify && (await this.#identify(token, request));
    const finding = identified ? this.#admit(identified, token) : this.#requireGuest(token);
    const reading = read();
    reading.catch(() => {});
    const { id, account, name, colour, unlimited } = await finding;
    const player = {
      id,
      ...(account !== undefined && { account }),
      name,
      colour,
      unlimited: unlimited || this.isAdmin(request),
    };
    return [player, await reading];
  }

  /** Where anyone could become a guest, a caller who only looks on needs no token. */
  async visitor(request: Request): Promise<Player | undefined> {
    return bearerToken(request) || this.identify ? this.requirePlayer(request) : undefined;
  }

  /** Counts against the caller's address. */
  async spend(rate: keyof typeof rates, request: Request, player?: Player): Promise<void> {
    if (player?.unlimited || this.isAdmin(request)) return;
    await this.#limiters
      .get(rate)
      ?.consume(quotaAddress(request.ip))
      .catch(({ msBeforeNext }) => {
        const seconds = Math.ceil(msBeforeNext / 1000);
        request.res?.set('Retry-After', String(seconds));
        throw new TidekeepError('rate_limited', `Too many ${rate}. Try again in ${seconds} s`);
      });
  }

  async #requireGuest(token: string): Promise<Player> {
    const guest = await findGuest(this.core.store, token);
    if (!guest) throw unknownToken();
    refuseBanned(guest);
    return guest;
  }

  async #identify(token: string, request: Request): Promise<Account> {
    const known = await this.identify?.(token, request);
    if (!known) throw unknownToken();
    if (!known.id && known.id !== 0)
      throw new Error('identify must return { id, name }, or nothing to refuse');
    return outsidePlayer({
      id: String(known.id),
      name: validate(playerName, known.name, 'bad_request', 'name'),
    });
  }

  async #admit(player: Account, token: string): Promise<Player> {
    await admitAccount(this.core, player, token);
    return player;
  }
}
