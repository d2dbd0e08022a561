import { defineConfig } from 'vitest/config';

export default defineConfig({
  test: {
    include: ['test/**/*.test.ts'],
    // Tests wait for conditions, never for a speed, so these only catch hangs.
    testTimeout: 240_000,
    hookTimeout: 240_000,
    expect: { poll: { timeout: 30_000, interval: 25 } },
    // Many tests spend their time waiting for a lease, a night or a restart.
    maxWorkers: 3,
  },
});
