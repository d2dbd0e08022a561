import type {
  LiveWorldQuery,
  LiveWorlds,
  LoggedAction,
  Page,
  PageQuery,
  PlayerDetail,
  PlayerRow,
  Reach,
  StateLevel,
  StateQuery,
  StoredWorldQuery,
  StoredWorldRow,
  WorldDetail,
} from '../protocol/console.ts';
import { TidekeepError } from '../protocol/errors.ts';
import { ADMIN_HEADER, type HistoryEntry } from '../protocol/http.ts';
import type { OpsInfo } from '../protocol/ops.ts';

const READ_TIMEOUT_MS = 15_000;
/** For an action, and for a search that may read the whole store. */
const LONG_TIMEOUT_MS = 60_000;

const pathOf = (...parts: string[]) => ['console', ...parts].map(encodeURIComponent).join('/');

/** The operator's routes, for the page and the CLI. Every failure is a `TidekeepError`. */
export class ConsoleApi {
  readonly #url: string;

  /** `url` is the server's, or the place at which the console is mounted. */
  constructor(
    url: string,
    private readonly adminToken: string,
  ) {
    const { origin, pathname } = new URL(url);
    this.#url = origin + pathname.replace(/\/+$/, '');
  }

  ops(timeoutMs = READ_TIMEOUT_MS): Promise<OpsInfo> {
    return this.#request('GET', 'ops', AbortSignal.timeout(timeoutMs));
  }

  liveWorlds(query: LiveWorldQuery = {}): Promise<LiveWorlds> {
    return this.#read(pathOf('live'), query);
  }

  storedWorlds(query: StoredWorldQuery = {}, signal?: AbortSignal): Promise<Page<StoredWorldRow>> {
    return this.#search(pathOf('worlds'), query, signal);
  }

  world(id: string): Promise<WorldDetail> {
    return this.#read(pathOf('worlds', id));
  }

  state(id: string, query: StateQuery = {}): Promise<StateLevel> {
    return this.#read(pathOf('worlds', id, 'state'), query);
  }

  park(id: string, reason?: string): Promise<void> {
    return this.#act(pathOf('worlds', id, 'park'), { reason });
  }

  unpark(id: string): Promise<void> {
    return this.#act(pathOf('worlds', id, 'unpark'));
  }

  /** With no `to`, it goes to the least loaded of the other processes. */
  move(id: string, to?: string): Promise<{ processId: string }> {
    return this.#act(pathOf('worlds', id, 'move'), { to });
  }

  close(id: string): Promise<void> {
    return this.#act(pathOf('worlds', id, 'close'));
  }

  rollBack(id: string, revision: number): Promise<HistoryEntry> {
    return this.#act(pathOf('worlds', id, 'rollback'), { revision });
  }

  delete(id: string): Promise<void> {
    return this.#act(pathOf('worlds', id, 'delete'));
  }

  players(query: PageQuery & { banned?: boolean } = {}, signal?: AbortSignal): Promise<Page<PlayerRow>> {
    return this.#search(pathOf('players'), query, signal);
  }

  /** Here and below, `id` can also be that of one of the developer's own accounts. */
  player(id: string): Promise<PlayerDetail> {
    return this.#read(pathOf('players', id));
  }

  kick(id: string): Promise<Reach> {
    return this.#act(pathOf('players', id, 'kick'));
  }

  ban(id: string, reason?: string): Promise<Reach> {
    return this.#act(pathOf('players', id, 'ban'), { reason });
  }

  unban(id: string): Promise<void> {
    return this.#act(pathOf('players', id, 'unban'));
  }

  revoke(id: string): Promise<Reach> {
    return this.#act(pathOf('players', id, 'revoke'));
  }

  announce(message: string): Promise<Reach> {
    return this.#act(pathOf('announce'), { message });
  }

  drain(processId: string, isOn: boolean): Promise<void> {
    return this.#act(pathOf('processes', processId, isOn ? 'drain' : 'undrain'));
  }

  actions(): Promise<LoggedAction[]> {
    return this.#read(pathOf('actions'));
  }

  #search<Answer>(path: string, query: object, signal?: AbortSignal): Promise<Answer> {
    const timeout = AbortSignal.timeout(LONG_TIMEOUT_MS);
    return this.#read(path, query, signal ? AbortSignal.any([signal, timeout]) : timeout);
  }

  #read<Answer>(
    path: string,
    query: object = {},
    signal = AbortSignal.timeout(READ_TIMEOUT_MS),
  ): Promise<Answer> {
    const pairs = Object.entries(query).flatMap(([name, values]) =>
      [values ?? []].flat().map((value): [string, string] => [name, String(value)]),
    );
    return this.#request('GET', `${path}?${new URLSearchParams(pairs)}`, signal);
  }

  #act<Answer>(path: string, body: object = {}): Promise<Answer> {
    return this.#request('POST', path, AbortSignal.timeout(LONG_TIMEOUT_MS), JSON.stringify(body));
  }

  async #request<Answer>(method: string, path: string, signal: AbortSignal, body?: string): Promise<Answer> {
    const unreachable = (cause: unknown) => {
      const outcome = body === undefined ? '' : ', so this may or may not have been done';
      throw new TidekeepError('unreachable', `The server at ${this.#url} does not answer${outcome}`, {
        cause,
      });
    };
    const response = await fetch(`${this.#url}/api/${path}`, {
      method,
      body,
      // A header can hold only Latin-1.
      headers: {
        [ADMIN_HEADER]: encodeURIComponent(this.adminToken.toWellFormed()),
        'Content-Type': 'application/json',
      },
      signal,
    }).catch(unreachable);
    if (response.status === 204) return undefined as Answer;
    const isJson = response.headers.get('Content-Type')?.startsWith('application/json');
    const answer: unknown = isJson ? await response.json().catch(unreachable) : undefined;
    if (response.ok && isJson) return answer as Answer;
    const { error } = (answer ?? {}) as { error?: Pick<TidekeepError, 'code' | 'message'> };
    if (error?.code) throw new TidekeepError(error.code, error.message);
    throw new TidekeepError('unreachable', `No console answers at ${this.#url} (HTTP ${response.status})`);
  }
}
