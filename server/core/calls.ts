// What one process asks of the process that owns a world, through Colyseus's presence.
import { matchMaker, requestFromIPC, subscribeIPC } from '@colyseus/core';
import { type ErrorCode, TidekeepError } from '../../shared/protocol/errors.ts';

type Reply = { value?: unknown; error?: { code: ErrorCode; message: string } };

// biome-ignore lint/suspicious/noExplicitAny: this matches a method with any parameters
type Methods<Answers> = { [Name in keyof Answers]: (...args: any[]) => unknown };

export class Calls<Answers extends Methods<Answers>> {
  constructor(
    private readonly topic: string,
    private readonly processId: string,
    private readonly answers: Answers,
  ) {}

  async listen(): Promise<void> {
    await subscribeIPC(matchMaker.presence, `${this.topic}:${this.processId}`, (method, args) =>
      this.#answer(method as keyof Answers, args),
    );
  }

  /** Resolves to nothing if that process does not answer in time. */
  async call<Method extends keyof Answers & string>(
    processId: string,
    timeoutMs: number,
    method: Method,
    ...args: Parameters<Answers[Method]>
  ) {
    const request =
      processId === this.processId
        ? this.#answer(method, args)
        : requestFromIPC<Reply>(matchMaker.presence, `${this.topic}:${processId}`, method, args, timeoutMs);
    const { value, error } = await request.catch((): Reply => ({}));
    if (error) throw new TidekeepError(error.code, error.message);
    return value as Awaited<ReturnType<Answers[Method]>> | undefined;
  }

  async #answer(method: keyof Answers, args: unknown[]): Promise<Reply> {
    try {
      return { value: await this.answers[method](...args) };
    } catch (error) {
      return error instanceof TidekeepError ? { error: { code: error.code, message: error.message } } : {};
    }
  }
}
