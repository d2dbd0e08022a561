// The suite runs its series of kills briefly. This runs the same tests at their full length.
import { spawnSync } from 'node:child_process';

const FILES = ['test/chaos/kill.test.ts', 'test/chaos/ownership.test.ts'];

export function series({ kills, seed }) {
  const env = { ...process.env, TIDEKEEP_CHAOS_KILLS: kills, TIDEKEEP_CHAOS_SEED: seed };
  const args = ['--no', '--', 'vitest', 'run', ...FILES, '-t', `${kills} (SIGKILLs|rounds)`];
  process.exitCode = spawnSync('npx', args, { env, stdio: 'inherit' }).status ?? 1;
}
