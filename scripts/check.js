// `npm run check [-- options of vitest]`: lint, types, and the tests that need no server, database or browser.
import { installIfNeeded, npm } from './steps.js';

/** These play long seeded series, and would take the check past a minute. `npm test` runs them. */
const SLOW = 'test/unit/{island-balance,saved-room-state,view-encoder}.test.ts';

installIfNeeded();
// Some unit tests import the package as it is built.
for (const script of ['lint', 'typecheck', 'build:server']) npm('run', '--silent', script);
npm('exec', '--no', '--', 'vitest', 'run', 'test/unit', '--exclude', SLOW, ...process.argv.slice(2));
