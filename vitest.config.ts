import { defineConfig } from 'vitest/config';
import { BaseSequencer, type TestSpecification } from 'vitest/node';
import { SHORT_LIVED } from './test/support/node-flags.ts';

const isUnit = ({ moduleId }: TestSpecification) => Number(moduleId.includes('/test/unit/'));

/** Unit tests are short, so they go last and keep every core busy while the final slow files end. */
class UnitTestsLast extends BaseSequencer {
  override async sort(files: TestSpecification[]) {
    return (await super.sort(files)).sort((a, b) => isUnit(a) - isUnit(b));
  }
}

export default defineConfig({
  test: {
    include: ['test/**/*.test.ts'],
    // Tests wait for conditions, never for a speed, so these only catch hangs.
    testTimeout: 240_000,
    hookTimeout: 240_000,
    expect: { poll: { timeout: 30_000, interval: 25 } },
    // Many tests spend their time waiting for a lease, a night or a restart.
    maxWorkers: 4,
    execArgv: SHORT_LIVED,
    sequence: { sequencer: UnitTestsLast },
  },
});
