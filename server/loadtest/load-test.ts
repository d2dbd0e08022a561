import { setTimeout as sleep } from 'node:timers/promises';
import { messageOf } from '../../shared/protocol/errors.ts';
import { Crowd } from './crowd.ts';
import { type Figures, Stretch } from './figures.ts';
import type { Plan } from './plan.ts';
import type { ServerProbe, ServerSample } from './server-probe.ts';

export type Phase = 'opening' | 'warming up' | 'measuring' | 'saving';

/** One second of a test. */
export interface Moment extends Figures {
  second: number;
  phase: Phase;
  /** How many have been opened, and how many of those sent a patch in this second. */
  rooms: number;
  playingRooms: number;
}

export interface Measured extends Figures {
  rooms: number;
  seconds: number;
}

export interface LoadTestOptions {
  workers?: number;
  probe?: ServerProbe;
  /** Cuts short whatever is under way. What was measured until then is kept. */
  signal?: AbortSignal;
  onSecond?(moment: Moment): void;
}

/** Holds a number of rooms in play, and measures them. Whoever starts one must close it. */
export class LoadTest {
  readonly #crowd: Crowd;
  readonly #startedAt = performance.now();
  #stretch: Stretch;
  #sample: ServerSample | undefined;
  #probing = false;

  constructor(
    private readonly plan: Plan,
    private readonly options: LoadTestOptions = {},
  ) {
    this.#crowd = new Crowd(plan, options.workers);
    this.#stretch = new Stretch(plan.players);
  }

  get rooms(): number {
    return this.#crowd.rooms;
  }

  start(): Promise<void> {
    return this.#crowd.start();
  }

  /** Rejects once a room fails to open. Those that did open play on. */
  growTo(rooms: number): Promise<void> {
    return this.#during('opening', this.#crowd.growTo(rooms));
  }

  warmUp(seconds: number): Promise<void> {
    return this.#pass('warming up', seconds);
  }

  /** Times a save in each room whose bots make none in play. */
  saveAll(): Promise<void> {
    return this.#during('saving', this.#crowd.saveAll());
  }

  async measure(seconds: number): Promise<void> {
    this.#stretch.addEvents(await this.#crowd.take());
    await this.#pass('measuring', seconds);
  }

  fail(error: unknown): void {
    this.#stretch.fail(messageOf(error));
  }

  /** What was measured since the last call, with every join, save and error since then. */
  async result(): Promise<Measured> {
    const stretch = this.#stretch;
    stretch.addEvents(await this.#crowd.take());
    this.#stretch = new Stretch(this.plan.players);
    return { rooms: this.rooms, seconds: stretch.seconds, ...stretch.figures() };
  }

  close(): Promise<void> {
    return this.#crowd.close();
  }

  async #pass(phase: Phase, seconds: number): Promise<void> {
    const { signal } = this.options;
    const started = performance.now();
    for (let second = 1; second <= seconds && !signal?.aborted; second++) {
      await sleep(Math.max(1, started + second * 1000 - performance.now()));
      await this.#read(phase);
    }
  }

  async #during(phase: Phase, work: Promise<void>): Promise<void> {
    const done = work.then(() => true);
    done.catch(() => {});
    while (!this.options.signal?.aborted && !(await Promise.race([done, sleep(1000, false)])))
      await this.#read(phase);
  }

  async #read(phase: Phase): Promise<void> {
    this.#probe();
    const readings = await this.#crowd.take();
    const sample = this.#sample;
    this.#sample = undefined;
    if (phase === 'measuring') this.#stretch.add(readings, sample);
    else this.#stretch.addEvents(readings);
    const alone = new Stretch(this.plan.players);
    alone.add(readings, sample);
    const second = Math.round((performance.now() - this.#startedAt) / 100) / 10;
    const playingRooms = readings.flatMap(({ rooms }) => rooms).filter(({ patches }) => patches > 0).length;
    this.options.onSecond?.({ second, phase, rooms: this.rooms, playingRooms, ...alone.figures() });
  }

  /** Not awaited: a server that is too busy to answer must not stretch the test. The bots report its faults. */
  #probe(): void {
    if (this.#probing || !this.options.probe) return;
    this.#probing = true;
    void this.options
      .probe()
      .catch(() => undefined)
      .then((sample) => {
        this.#sample = sample;
        this.#probing = false;
      });
  }
}
