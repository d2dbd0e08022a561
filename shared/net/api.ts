import { parse as parseDisposition } from 'content-disposition';
import { type ErrorCode, hasCode, TidekeepError } from '../protocol/errors.ts';
import {
  ADMIN_HEADER,
  CREATE_KEY_HEADER,
  type HistoryEntry,
  IDEMPOTENCY_HEADER,
  type Identity,
  type ImportedWorld,
  type Invitation,
  type Moment,
  type NewWorld,
  NOTES_HEADER,
  type OpenWorldInfo,
  type OpenWorldQuery,
  type PlayerInfo,
  type Profile,
  type QuickPlayOptions,
  type QuickSeat,
  type Seat,
  type SeatRequest,
  type ServerInfo,
  type Timeline,
  type WatchOptions,
  type WorldChanges,
  type WorldInfo,
} from '../protocol/http.ts';
import type { OpsInfo } from '../protocol/ops.ts';
import { momentOf } from './moment.ts';

export interface ApiOptions {
  /** The server. Give several to reach the processes of one store with no proxy in front. */
  url: string | readonly string[];
  token?: string;
  adminToken?: string;
  /** What a server with `--create-key` asks of whoever makes or imports a world. */
  createKey?: string;
}

export interface Export {
  bytes: Uint8Array<ArrayBuffer>;
  fileName: string;
  /** What the format could not hold. */
  notes: string[];
}

const REQUEST_TIMEOUT_MS = 60_000;

const worldPath = (id: string, ...rest: (string | number)[]) =>
  ['worlds', id, ...rest].map(encodeURIComponent).join('/');

/** After these, a request may have been carried out although its answer says that it failed. */
export const isOutcomeUnknown = (error: unknown): boolean =>
  hasCode(error, 'unreachable', 'store_unavailable', 'store_full');

const withoutScheme = (url: string) => url.replace(/^\w+:\/\//, '');

const isSame = (a: Uint8Array, b: Uint8Array) =>
  a.length === b.length && a.every((byte, at) => byte === b[at]);

interface RequestOptions {
  timeoutMs?: number;
  headers?: Record<string, string>;
}

/** The HTTP routes. Every failure is a `TidekeepError`. */
export class Api {
  token: string | undefined;
  createKey: string | undefined;
  readonly #urls: string[];
  readonly #adminToken: string | undefined;
  #current = 0;
  /** Imports that may have made a world. */
  #unanswered: { bytes: Uint8Array; key: string }[] = [];

  constructor({ url, token, adminToken, createKey }: ApiOptions) {
    // Colyseus's own client takes ws:// and wss:// for the same server.
    this.#urls = [url].flat().map((each) => each.replace(/^ws(s?):/, 'http$1:').replace(/\/+$/, ''));
    this.token = token;
    this.createKey = createKey;
    this.#adminToken = adminToken;
  }

  /** The server that the next request goes to. */
  get url(): string {
    return this.#urls[this.#current % this.#urls.length] as string;
  }

  /** The next request goes to another server, if it would have gone to the one at this address and there is another. */
  passOver(address: string): void {
    if (withoutScheme(this.url) === withoutScheme(address)) this.#current++;
  }

  server(): Promise<ServerInfo> {
    return this.#json('GET', 'server');
  }

  /** Needs the admin token. */
  ops(): Promise<OpsInfo> {
    return this.#json('GET', 'ops');
  }

  /** Makes a guest, and acts as that guest from now on. Keep the token to come back. */
  async createPlayer(name: string): Promise<Identity> {
    const identity = await this.#json<Identity>('POST', 'players', { name });
    this.token = identity.token;
    return identity;
  }

  me(): Promise<PlayerInfo> {
    return this.#json('GET', 'players/me');
  }

  renamePlayer(name: string): Promise<PlayerInfo> {
    return this.changePlayer({ name });
  }

  changePlayer(changes: Partial<Profile>): Promise<PlayerInfo> {
    return this.#json('PATCH', 'players/me', changes);
  }

  /** Has the server put a guest's token in a cookie, which lasts where a browser erases what scripts store. */
  async rememberToken(): Promise<void> {
    await this.#request('PUT', 'players/cookie/token');
  }

  /** The token in that cookie, if there is one. Only a page of the server's own origin gets it. */
  async recallToken(): Promise<string | undefined> {
    return (await this.#json<{ token?: string }>('GET', 'players/cookie/token')).token;
  }

  createWorld(world: NewWorld): Promise<WorldInfo> {
    return this.#json('POST', 'worlds', world);
  }

  /** The player's worlds, the last saved first. */
  listWorlds(): Promise<WorldInfo[]> {
    return this.#json('GET', 'worlds');
  }

  /** Up to 100 that have not ended, in the order of their ids. */
  listOpenWorlds({ game, joinable = false, after = '' }: OpenWorldQuery): Promise<OpenWorldInfo[]> {
    return this.#json(
      'GET',
      `open-worlds?${new URLSearchParams({ game, joinable: String(joinable), after })}`,
    );
  }

  getWorld(id: string): Promise<WorldInfo> {
    return this.#json('GET', worldPath(id));
  }

  changeWorld(id: string, changes: WorldChanges): Promise<WorldInfo> {
    return this.#json('PATCH', worldPath(id), changes);
  }

  async deleteWorld(id: string): Promise<void> {
    await this.#request('DELETE', worldPath(id));
  }

  /** What a join with this invite would lead to, or the error that it would meet. It needs no token. */
  invitation(id: string, invite?: string): Promise<Invitation> {
    return this.#json('POST', worldPath(id, 'invitation'), { invite });
  }

  /** Takes an invite alone, or all that a join can say. */
  reserveSeat(id: string, request: string | SeatRequest = {}, timeoutMs?: number): Promise<Seat> {
    const body = typeof request === 'string' ? { invite: request } : (request ?? {});
    return this.#json('POST', worldPath(id, 'join'), body, { timeoutMs });
  }

  reserveQuickSeat(
    request: QuickPlayOptions & Pick<SeatRequest, 'session'>,
    timeoutMs?: number,
  ): Promise<QuickSeat> {
    return this.#json('POST', 'quick-play', request, { timeoutMs });
  }

  reserveSpectatorSeat(id: string, options: WatchOptions = {}, timeoutMs?: number): Promise<Seat> {
    return this.#json('POST', worldPath(id, 'watch'), options, { timeoutMs });
  }

  reserveReplaySeat(id: string, moment: Moment, timeoutMs?: number): Promise<Seat> {
    return this.#json('POST', worldPath(id, 'replay'), momentOf(moment), { timeoutMs });
  }

  /** What the caller can watch of the world's past or, given a `kept` revision, of that journal. */
  timeline(id: string, revision?: number): Promise<Timeline> {
    return this.#json(
      'GET',
      worldPath(id, 'timeline') + (revision === undefined ? '' : `?revision=${revision}`),
    );
  }

  /** Makes a new world of the caller's, which goes on from this moment. The game must allow export and import. */
  copyWorld(id: string, moment: Moment): Promise<WorldInfo> {
    return this.#json('POST', worldPath(id, 'copy'), momentOf(moment));
  }

  /** Ends the old invite. Members stay. */
  replaceInvite(id: string): Promise<WorldInfo> {
    return this.#json('POST', worldPath(id, 'invite'));
  }

  /** Lets quick play bring visitors into the owner's world, or stops that. Those who are in it stay. */
  setOpen(id: string, open: boolean): Promise<WorldInfo> {
    return this.#json(open ? 'PUT' : 'DELETE', worldPath(id, 'open'));
  }

  /** Gives the world a `watchKey` if it has none, or ends that key and puts out those who watch with it. */
  setWatchLink(id: string, on: boolean): Promise<WorldInfo> {
    return this.#json(on ? 'PUT' : 'DELETE', worldPath(id, 'watch-link'));
  }

  /** The owner removes anyone else, which also replaces the invite; a member removes themselves. */
  async removeMember(id: string, playerId: string): Promise<void> {
    await this.#request('DELETE', worldPath(id, 'members', playerId));
  }

  /**
   * A one-use invite that gives this member's character, and their ownership, to whoever joins with it. It ends
   * any earlier one, unless `reuse` asks for the one that this caller was last given, while that still works.
   */
  handOver(id: string, playerId: string, { reuse = false } = {}): Promise<{ invite: string }> {
    return this.#json('POST', worldPath(id, 'members', playerId, 'handover'), { reuse });
  }

  /** Newest first. */
  history(id: string): Promise<HistoryEntry[]> {
    return this.#json('GET', worldPath(id, 'history'));
  }

  async deleteRevision(id: string, revision: number): Promise<void> {
    await this.#request('DELETE', worldPath(id, 'history', revision));
  }

  /** To a revision, or to any moment that can be watched. */
  rollback(id: string, to: number | Moment): Promise<HistoryEntry> {
    return this.#json(
      'POST',
      worldPath(id, 'rollback'),
      to instanceof Object ? momentOf(to) : { revision: to },
    );
  }

  /** Rolls back to the last checkpoint of the line of play that the world is on. */
  retry(id: string): Promise<HistoryEntry> {
    return this.#json('POST', worldPath(id, 'retry'));
  }

  async exportWorld(id: string, format = 'tide'): Promise<Export> {
    const response = await this.#request(
      'GET',
      `${worldPath(id, 'export')}?${new URLSearchParams({ format })}`,
    );
    const { parameters } = parseDisposition(response.headers.get('Content-Disposition') ?? 'attachment');
    return {
      bytes: new Uint8Array(response.body),
      fileName: parameters.filename ?? id,
      notes: JSON.parse(decodeURIComponent(response.headers.get(NOTES_HEADER) ?? '[]')),
    };
  }

  /**
   * Takes any save that the server's games can read; a folder goes as a zip. If the answer is lost, the same bytes
   * can be sent again through this client, and make no second world.
   */
  async importWorld(bytes: Uint8Array, fileName = ''): Promise<ImportedWorld> {
    const earlier = this.#unanswered.find((each) => isSame(each.bytes, bytes));
    this.#unanswered = this.#unanswered.filter((each) => each !== earlier);
    const key = earlier?.key ?? crypto.getRandomValues(new Uint32Array(4)).join('-');
    const path = `worlds/import?${new URLSearchParams({ fileName })}`;
    try {
      return await this.#json('POST', path, bytes, { headers: { [IDEMPOTENCY_HEADER]: key } });
    } catch (error) {
      if (earlier || isOutcomeUnknown(error)) this.#unanswered.push({ bytes, key });
      throw error;
    }
  }

  async #json<Result>(
    method: string,
    path: string,
    body?: object,
    options?: RequestOptions,
  ): Promise<Result> {
    return JSON.parse(new TextDecoder().decode((await this.#request(method, path, body, options)).body));
  }

  async #request(method: string, path: string, body?: object, options: RequestOptions = {}) {
    const binary = body instanceof Uint8Array;
    const { timeoutMs = REQUEST_TIMEOUT_MS } = options;
    const headers = { ...options.headers };
    if (body) headers['Content-Type'] = binary ? 'application/octet-stream' : 'application/json';
    if (this.token) headers.Authorization = `Bearer ${this.token}`;
    if (this.#adminToken) headers[ADMIN_HEADER] = encodeURI(this.#adminToken);
    if (this.createKey) headers[CREATE_KEY_HEADER] = encodeURIComponent(this.createKey);
    const { url } = this;
    const unreachable = (cause: unknown): never => {
      this.#current++;
      throw new TidekeepError('unreachable', `The server at ${url} does not answer`, { cause });
    };
    const response = await fetch(`${url}/api/${path}`, {
      method,
      headers,
      body: binary ? (body as Uint8Array<ArrayBuffer>) : body && JSON.stringify(body),
      signal: AbortSignal.timeout(timeoutMs),
    }).catch(unreachable);
    // The link can also fail while the body comes, so that is read here.
    if (response.ok)
      return { headers: response.headers, body: await response.arrayBuffer().catch(unreachable) };
    // A proxy's error page is not ours, and says only that the server is not there.
    const failure = (await response.json().catch(() => ({}))) as {
      error?: { code: ErrorCode; message: string };
    };
    const { code = 'unreachable', message = `${url} answered ${response.status}` } = failure.error ?? {};
    if (response.status >= 500 || code === 'save_too_new') this.#current++;
    throw new TidekeepError(code, message);
  }
}
