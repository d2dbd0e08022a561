// Two runs in the same millisecond agree on the time, and a rare random choice may not come up. So rather than
// wait for runs to differ, the kit notices the call itself.

const USE_TICKS = 'Count time in world.tick, which stops and resumes with the world';
const USE_RANDOM = 'Keep a field `rng` in the world, and use random(world), randomInt or pick';

const real = { random: Math.random, Date, now: Date.now, performanceNow: performance.now };
let sprung: Error | undefined;
let watching = false;

function spring(call: string, advice: string, trap: (...args: never[]) => unknown): void {
  const error = new Error(`the rules call ${call}, so a loaded world would go differently. ${advice}`);
  Error.captureStackTrace(error, trap);
  const caller = error.stack?.split('\n')[1] ?? '';
  // A logger reads the clock for its own ends.
  if (advice === USE_TICKS && /node_modules|node:/.test(caller)) return;
  error.message += ` (${caller.trim()})`;
  sprung ??= error;
}

function trapped<Result>(call: string, advice: string, run: () => Result): () => Result {
  return function trap() {
    spring(call, advice, trap);
    return run();
  };
}

const traps = {
  random: trapped('Math.random()', USE_RANDOM, () => real.random()),
  now: trapped('Date.now()', USE_TICKS, () => real.now()),
  performanceNow: trapped('performance.now()', USE_TICKS, () => real.performanceNow.call(performance)),
  construct(target: DateConstructor, args: unknown[]) {
    if (args.length === 0) spring('new Date()', USE_TICKS, traps.construct);
    return Reflect.construct(target, args);
  },
};
const trappedDate = new Proxy(Date, { construct: traps.construct });

/** Runs some rules, and throws if they read the clock or a random number from outside the world. */
export function watchRules<Result>(tick: number, rules: () => Result): Result {
  if (watching) return rules();
  // As they are now, since a test may have faked them.
  const before = { random: Math.random, Date, now: real.Date.now, performanceNow: performance.now };
  watching = true;
  Math.random = traps.random;
  real.Date.now = traps.now;
  globalThis.Date = trappedDate;
  performance.now = traps.performanceNow;
  try {
    const result = rules();
    if (!sprung) return result;
    throw new Error(`At tick ${tick} ${sprung.message}`, { cause: sprung });
  } finally {
    Math.random = before.random;
    real.Date.now = before.now;
    globalThis.Date = before.Date;
    performance.now = before.performanceNow;
    watching = false;
    sprung = undefined;
  }
}
