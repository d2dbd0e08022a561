// Imported first by each entry point. An install that was forced past npm's own check fails here, by name.
import { peerProblem } from './storage/peer-problem.ts';

/** The oldest that work, as in package.json. Tidekeep looks inside each, so a new series needs a new release. */
export const peers = { '@colyseus/core': '0.18.17', '@colyseus/schema': '5.0.34', zod: '4.6.7' };

for (const [name, oldest] of Object.entries(peers)) {
  const problem = peerProblem(name, oldest);
  if (problem) throw new Error(problem);
}
