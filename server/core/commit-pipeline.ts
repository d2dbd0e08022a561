import { setTimeout as sleep } from 'node:timers/promises';
import { TICK_MS } from '../../shared/protocol/time.ts';
import type { JournalWrite, Store, Verdict } from '../storage/store.ts';

const RETRY_MS = 100;
/** No more is sent while a commit has waited this long, or this many wait. That bounds the output that is held. */
export const IN_FLIGHT = { ms: 6 * TICK_MS, commits: 32 };
/** Players notice a wait of this length. */
const NOTICED_MS = 20 * TICK_MS;

interface Commit<Writer> {
  writers: Writer[];
  writes: JournalWrite[];
  sentAt: number;
  /** It was sent before the one ahead of it was answered, and may have overtaken that. */
  overlaps: boolean;
  /** The answer to its first sending. It is dropped when the commit must be sent again. */
  answer: Promise<Answer> | undefined;
}

type Answer = Verdict[] | { error: unknown };

export interface PipelineListener<Writer> {
  /** Commits are answered in the order in which they were made, each once. */
  answered(writers: Writer[], verdicts: Verdict[], elapsedMs: number): void;
  /** The oldest commit may or may not have landed, and will be sent again. */
  failed(error: unknown): void;
}

const asFailure = (error: unknown) => ({ error });

/**
 * The commits of one shard of the store. Several can be in flight, so a far store adds delay and costs no ticks.
 *
 * After a failure, or a `gap` that may come from overtaking, all that are unanswered are sent again unchanged, one
 * at a time. A world's write then gets `gap` also if a later one of its own had landed, so a `gap` is final only
 * for its last write.
 */
export class CommitPipeline<Writer> {
  isFailing = false;
  readonly #unanswered: Commit<Writer>[] = [];
  #writers: Writer[] = [];
  #writes: JournalWrite[] = [];
  #isAbandoned = false;

  constructor(
    private readonly store: Pick<Store, 'commit'>,
    private readonly listener: PipelineListener<Writer>,
  ) {}

  /** True from a commit's first failure, or once it has taken long enough for players to notice. */
  get isWaiting(): boolean {
    const oldest = this.#unanswered[0];
    return oldest !== undefined && (this.isFailing || performance.now() - oldest.sentAt > NOTICED_MS);
  }

  takesWritesAt(now: number): boolean {
    const oldest = this.#unanswered[0];
    if (!oldest) return true;
    const isResending = oldest.answer === undefined;
    return !isResending && this.#unanswered.length < IN_FLIGHT.commits && now - oldest.sentAt < IN_FLIGHT.ms;
  }

  add(writer: Writer, write: JournalWrite): void {
    this.#writers.push(writer);
    this.#writes.push(write);
  }

  /** Sends what has been added as one commit, and says whether there was anything. */
  send(): boolean {
    const writes = this.#writes;
    if (writes.length === 0) return false;
    const overlaps = this.#unanswered.length > 0;
    const sentAt = performance.now();
    this.#unanswered.push({ writers: this.#writers, writes, sentAt, overlaps, answer: this.#ask(writes) });
    this.#writers = [];
    this.#writes = [];
    if (!overlaps) void this.#answerInOrder();
    return true;
  }

  abandon(): void {
    this.#isAbandoned = true;
  }

  #ask(writes: JournalWrite[]): Promise<Answer> {
    return this.store.commit(writes).catch(asFailure);
  }

  async #answerInOrder(): Promise<void> {
    for (let commit = this.#unanswered[0]; commit; commit = this.#unanswered[0]) {
      let answer = await commit.answer;
      if (!Array.isArray(answer) || (commit.overlaps && answer.includes('gap')))
        answer = await this.#resend(commit, Array.isArray(answer) ? undefined : answer);
      if (!answer) return;
      this.#unanswered.shift();
      this.listener.answered(commit.writers, answer, performance.now() - commit.sentAt);
    }
  }

  /** Nothing, if the pipeline is abandoned first. */
  async #resend({ writes }: Commit<Writer>, failure?: { error: unknown }): Promise<Verdict[] | undefined> {
    for (const commit of this.#unanswered) commit.answer = undefined;
    let answer = failure ?? (await this.#ask(writes));
    while (!Array.isArray(answer)) {
      this.isFailing = true;
      this.listener.failed(answer.error);
      await sleep(RETRY_MS);
      if (this.#isAbandoned) return undefined;
      answer = await this.#ask(writes);
    }
    this.isFailing = false;
    return answer;
  }
}
