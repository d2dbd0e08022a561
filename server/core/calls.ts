// What one process asks of another that serves the same store, through that store's bus.
import { TidekeepError } from '../../shared/protocol/errors.ts';
import type { Core } from './core.ts';

// biome-ignore lint/suspicious/noExplicitAny: this matches a method with any parameters
type Methods<Answers> = { [Name in keyof Answers]: (...args: any[]) => unknown };

/** Arguments and answers travel as JSON. A `TidekeepError` reaches the caller, and any other counts as no answer. */
export class Calls<Answers extends Methods<Answers>> {
  constructor(
    private readonly topic: string,
    private readonly core: Core,
    private readonly answers: Answers,
  ) {}

  /** From now on this process answers, and `callAll` in any process includes it. */
  listen(): Promise<void> {
    return this.core.answer(this.topic, (method, args) => this.answers[method as keyof Answers](...args));
  }

  /** Resolves to nothing if that process does not answer in time. */
  async call<Method extends keyof Answers & string>(
    processId: string,
    timeoutMs: number,
    method: Method,
    ...args: Parameters<Answers[Method]>
  ) {
    const request = { topic: this.topic, method, args };
    const { value, error } = await this.core.switchboard.ask(processId, request, timeoutMs);
    if (error) throw new TidekeepError(error.code, error.message);
    return value as Awaited<ReturnType<Answers[Method]>> | undefined;
  }

  /** Calls every process that listens, this one too. One that fails or is too slow has no answer. */
  async callAll<Method extends keyof Answers & string>(
    timeoutMs: number,
    method: Method,
    ...args: Parameters<Answers[Method]>
  ) {
    const listening = (await this.core.processes()).filter(({ topics }) => topics?.includes(this.topic));
    return Promise.all(
      listening.map(async ({ id }) => ({
        processId: id,
        answer: await this.call(id, timeoutMs, method, ...args).catch(() => undefined),
      })),
    );
  }
}
