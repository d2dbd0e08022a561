import { type ErrorCode, TidekeepError } from '../protocol/errors.ts';
import {
  ADMIN_HEADER,
  CREATE_KEY_HEADER,
  type HistoryEntry,
  type Identity,
  type ImportedWorld,
  type NewWorld,
  NOTES_HEADER,
  type PlayerInfo,
  type Seat,
  type SeatRequest,
  type ServerInfo,
  type WorldChanges,
  type WorldInfo,
} from '../protocol/http.ts';
import type { OpsInfo } from '../protocol/ops.ts';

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

/** The HTTP routes. Every failure is a `TidekeepError`. */
export class Api {
  token: string | undefined;
  createKey: string | undefined;
  readonly #urls: string[];
  readonly #adminToken: string | undefined;
  #current = 0;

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
    return this.#json('PATCH', 'players/me', { name });
  }

  createWorld(world: NewWorld): Promise<WorldInfo> {
    return this.#json('POST', 'worlds', world);
  }

  /** The player's worlds, the last saved first. */
  listWorlds(): Promise<WorldInfo[]> {
    return this.#json('GET', 'worlds');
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

  /** Takes an invite alone, or all that a join can say. */
  reserveSeat(id: string, request: string | SeatRequest = {}, timeoutMs?: number): Promise<Seat> {
    const body = typeof request === 'string' ? { invite: request } : (request ?? {});
    return this.#json('POST', worldPath(id, 'join'), body, timeoutMs);
  }

  /** Ends the old invite. Members stay. */
  replaceInvite(id: string): Promise<WorldInfo> {
    return this.#json('POST', worldPath(id, 'invite'));
  }

  /** The owner removes anyone else, which also replaces the invite; a member removes themselves. */
  async removeMember(id: string, playerId: string): Promise<void> {
    await this.#request('DELETE', worldPath(id, 'members', playerId));
  }

  /** A one-use invite that gives this member's character, and their ownership, to whoever joins with it. */
  handOver(id: string, playerId: string): Promise<{ invite: string }> {
    return this.#json('POST', worldPath(id, 'members', playerId, 'handover'));
  }

  /** Newest first. */
  history(id: string): Promise<HistoryEntry[]> {
    return this.#json('GET', worldPath(id, 'history'));
  }

  async deleteRevision(id: string, revision: number): Promise<void> {
    await this.#request('DELETE', worldPath(id, 'history', revision));
  }

  rollback(id: string, revision: number): Promise<HistoryEntry> {
    return this.#json('POST', worldPath(id, 'rollback'), { revision });
  }

  async exportWorld(id: string, format = 'tide'): Promise<Export> {
    const response = await this.#request(
      'GET',
      `${worldPath(id, 'export')}?${new URLSearchParams({ format })}`,
    );
    const disposition = response.headers.get('Content-Disposition') ?? '';
    return {
      bytes: new Uint8Array(await response.arrayBuffer()),
      fileName: decodeURIComponent(/filename\*=UTF-8''([^;]+)/.exec(disposition)?.[1] ?? id),
      notes: JSON.parse(decodeURIComponent(response.headers.get(NOTES_HEADER) ?? '[]')),
    };
  }

  /** Takes any save that the server's games can read; a folder goes as a zip. */
  importWorld(bytes: Uint8Array, fileName = ''): Promise<ImportedWorld> {
    return this.#json('POST', `worlds/import?${new URLSearchParams({ fileName })}`, bytes);
  }

  async #json<Result>(method: string, path: string, body?: object, timeoutMs?: number): Promise<Result> {
    return (await this.#request(method, path, body, timeoutMs)).json() as Promise<Result>;
  }

  async #request(method: string, path: string, body?: object, timeoutMs = REQUEST_TIMEOUT_MS) {
    const binary = body instanceof Uint8Array;
    const headers: Record<string, string> = {};
    if (body) headers['Content-Type'] = binary ? 'application/octet-stream' : 'application/json';
    if (this.token) headers.Authorization = `Bearer ${this.token}`;
    if (this.#adminToken) headers[ADMIN_HEADER] = this.#adminToken;
    if (this.createKey) headers[CREATE_KEY_HEADER] = encodeURIComponent(this.createKey);
    const { url } = this;
    const response = await fetch(`${url}/api/${path}`, {
      method,
      headers,
      body: binary ? (body as Uint8Array<ArrayBuffer>) : body && JSON.stringify(body),
      signal: AbortSignal.timeout(timeoutMs),
    }).catch((cause) => {
      this.#current++;
      throw new TidekeepError('unreachable', `The server at ${url} does not answer`, { cause });
    });
    if (response.ok) return response;
    // A proxy's error page is not ours, and says only that the server is not there.
    const failure = (await response.json().catch(() => ({}))) as {
      error?: { code: ErrorCode; message: string };
    };
    const { code = 'unreachable', message = `${url} answered ${response.status}` } = failure.error ?? {};
    if (response.status >= 500 || code === 'save_too_new') this.#current++;
    throw new TidekeepError(code, message);
  }
}
