// The operator's console. It stands on the core, and reaches the rooms of every process through calls.
import type { Logger } from 'pino';
import type { FromProcesses, LoggedAction, Reach } from '../../shared/protocol/console.ts';
import { TidekeepError } from '../../shared/protocol/errors.ts';
import { Calls } from '../core/calls.ts';
import type { Core } from '../core/core.ts';
import { Monitor } from '../ops/monitor.ts';
import type { WorldRecord } from '../storage/store.ts';
import { ActionLog, KEPT_ACTIONS } from './action-log.ts';
import { ASK_MS, localRooms } from './local-rooms.ts';
import { ConsolePlayers } from './players.ts';
import type { WorldKind } from './world-kind.ts';
import { ConsoleWorlds } from './worlds.ts';

type Answers = ReturnType<typeof localRooms> & { actions(): LoggedAction[] };
type Answer<Method extends keyof Answers> = NonNullable<Awaited<ReturnType<Answers[Method]>>>;

const consoles = new WeakMap<Core, OperatorConsole>();

export class OperatorConsole {
  readonly worlds = new ConsoleWorlds(this);
  readonly players = new ConsolePlayers(this);
  readonly actionLog: ActionLog;
  readonly calls: Calls<Answers>;
  readonly #kinds: WorldKind[] = [];
  #listening: Promise<unknown> | undefined;

  private constructor(
    readonly core: Core,
    log: Logger,
  ) {
    this.actionLog = new ActionLog(log);
    const answers = { ...localRooms(core, this.#kinds), actions: () => this.actionLog.recent };
    this.calls = new Calls<Answers>('console', core, answers);
  }

  /** A process has one for each store, to which `createServer` and a mounted console both add their kinds. */
  static of(core: Core, log: Logger, ...kinds: WorldKind[]): OperatorConsole {
    const operator = consoles.get(core) ?? new OperatorConsole(core, log);
    consoles.set(core, operator);
    const added = kinds.filter((kind) => !operator.#kinds.includes(kind));
    operator.#kinds.push(...added);
    return operator;
  }

  /** From now on this process reports its figures, and the consoles of the others reach its rooms. */
  listen(): Promise<unknown> {
    this.#listening ??= Promise.all([Monitor.of(this.core).metrics.listen(), this.calls.listen()]);
    return this.#listening;
  }

  findKind(record: WorldRecord): WorldKind | undefined {
    return this.#kinds.find((kind) => kind.has(record));
  }

  requireKind(record: WorldRecord): WorldKind {
    const kind = this.findKind(record);
    if (kind) return kind;
    throw new TidekeepError('bad_request', `That needs the console of a server that runs ${record.game}`);
  }

  async askAll<Method extends keyof Answers>(
    method: Method,
    ...args: Parameters<Answers[Method]>
  ): Promise<FromProcesses & { answers: Answer<Method>[] }> {
    const replies = await this.calls.callAll(ASK_MS, method, ...args);
    return {
      answers: replies
        .filter(({ answer }) => answer !== undefined)
        .map(({ answer }) => answer as Answer<Method>),
      silent: replies.filter(({ answer }) => answer === undefined).map(({ processId }) => processId),
    };
  }

  /** For the calls that each process answers with a count of sockets. */
  async reach(method: 'kick' | 'announce', argument: string): Promise<Reach> {
    const { answers, silent } = await this.askAll(method, argument);
    return { sockets: answers.reduce((sum, count) => sum + count, 0), silent };
  }

  /** Newest first, and only those that a process which still runs has handled. */
  async recentActions(): Promise<LoggedAction[]> {
    const { answers } = await this.askAll('actions');
    return answers
      .flat()
      .sort((a, b) => a.at - b.at)
      .slice(-KEPT_ACTIONS)
      .reverse();
  }
}
