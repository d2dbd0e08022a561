import { type ErrorCode, TidekeepError } from '../../shared/protocol/errors.ts';
import type { Bus } from '../storage/bus.ts';

/** With neither field, it stands for no answer. */
export interface Reply {
  value?: unknown;
  error?: { code: ErrorCode; message: string };
}

export interface Request {
  topic: string;
  method: string;
  args: unknown[];
}

type Message = { id: number; from: string; request: Request } | { id: number; reply: Reply };

export type Answerer = (method: string, args: unknown[]) => unknown;

const channelOf = (processId: string) => `calls:${processId}`;

/** A process's one channel on its store's bus, which carries the requests of every topic and their replies. */
export class Switchboard {
  readonly answerers = new Map<string, Answerer>();
  readonly #waiting = new Map<number, (reply: Reply) => void>();
  #lastId = 0;
  #unsubscribe = () => {};

  constructor(
    private readonly bus: Bus,
    private readonly processId: string,
  ) {}

  async open(): Promise<void> {
    this.#unsubscribe = await this.bus.subscribe(channelOf(this.processId), (text) => {
      // Other programs can publish to a database too, and nothing that they send may end this process.
      this.#receive(text).catch(() => {});
    });
  }

  close(): void {
    this.#unsubscribe();
    for (const settle of this.#waiting.values()) settle({});
  }

  ask(processId: string, request: Request, timeoutMs: number): Promise<Reply> {
    if (processId === this.processId) return this.#answer(request);
    const id = ++this.#lastId;
    return new Promise((resolve) => {
      const settle = (reply: Reply) => {
        clearTimeout(timer);
        this.#waiting.delete(id);
        resolve(reply);
      };
      const timer = setTimeout(settle, timeoutMs, {});
      this.#waiting.set(id, settle);
      this.#send(processId, { id, from: this.processId, request });
    });
  }

  #send(processId: string, message: Message): void {
    this.bus.publish(channelOf(processId), JSON.stringify(message));
  }

  async #receive(text: string): Promise<void> {
    const message: Message = JSON.parse(text);
    if ('reply' in message) this.#waiting.get(message.id)?.(message.reply);
    else this.#send(message.from, { id: message.id, reply: await this.#answer(message.request) });
  }

  async #answer({ topic, method, args }: Request): Promise<Reply> {
    try {
      return { value: await this.answerers.get(topic)?.(method, args) };
    } catch (error) {
      return error instanceof TidekeepError ? { error: { code: error.code, message: error.message } } : {};
    }
  }
}
