import type { Second } from '../../shared/protocol/ops.ts';
import type { Turn } from '../core/loop.ts';

const hundredths = (value: number) => Math.round(value * 100) / 100;
const thousandths = (value: number) => Math.round(value * 1000) / 1000;

function readClocks() {
  const { user, system } = process.cpuUsage();
  const { active } = performance.eventLoopUtilization();
  return { nowMs: performance.now(), cpuMs: (user + system) / 1000, activeMs: active };
}

/** Sums up the loop's turns, and the process's own figures, once a second. */
export class Seconds {
  last: Second;
  #turns: Turn[] = [];
  #clocks = readClocks();
  #count = 0;
  readonly #timer: NodeJS.Timeout;

  constructor(passed: (second: Second) => void) {
    this.last = { ...this.#sumUp(), load: 0, cpu: 0 };
    this.#timer = setInterval(() => {
      this.last = this.#sumUp();
      passed(this.last);
    }, 1000).unref();
  }

  add(turn: Turn): void {
    if (turn.worlds > 0) this.#turns.push(turn);
  }

  stop(): void {
    clearInterval(this.#timer);
  }

  #sumUp(): Second {
    const turns = this.#turns.splice(0);
    const before = this.#clocks;
    const now = readClocks();
    this.#clocks = now;
    const elapsedMs = now.nowMs - before.nowMs;
    const { rss, heapUsed } = process.memoryUsage();
    return {
      number: this.#count++,
      load: thousandths(Math.min(1, (now.activeMs - before.activeMs) / elapsedMs)),
      cpu: thousandths((now.cpuMs - before.cpuMs) / elapsedMs),
      memoryBytes: rss,
      heapBytes: heapUsed,
      ticksMs: turns.map(({ stepMs, publishMs }) => hundredths(stepMs + publishMs)),
      commitsMs: turns.map(({ commitMs }) => hundredths(commitMs)),
      droppedTicks: turns.reduce((sum, turn) => sum + turn.droppedTicks, 0),
    };
  }
}
