import { figure } from '../../dist/server/loadtest/wording.js';

/** The median of some runs, with their range. Nothing, if no run has the figure. */
export function spreadOf(given) {
  const values = given.filter(Number.isFinite).sort((a, b) => a - b);
  if (values.length === 0) return undefined;
  const middle = (values.length - 1) / 2;
  const median = (values[Math.floor(middle)] + values[Math.ceil(middle)]) / 2;
  return { median, least: values[0], most: values.at(-1) };
}

export function spreadText(spread) {
  if (!spread) return '-';
  const [median, least, most] = [spread.median, spread.least, spread.most].map(figure);
  return least === most ? median : `${median} (${least}-${most})`;
}

export async function elapsedMs(action) {
  const started = performance.now();
  await action();
  return performance.now() - started;
}
