import { onTestFinished } from 'vitest';

let chores;

/** Runs when the test ends or, in a benchmark, when the `withCleanUp` around it does. The last comes first. */
export const atEnd = (chore) => (chores ? void chores.push(chore) : onTestFinished(chore));

/** Lets a script outside vitest use the helpers that start processes and make folders. */
export async function withCleanUp(work) {
  const outer = chores;
  const own = [];
  chores = own;
  try {
    return await work();
  } finally {
    chores = outer;
    for (const chore of own.reverse()) await chore();
  }
}
