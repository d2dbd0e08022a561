// `npm run check [-- options of vitest]`: lint, types, and the tests that need no server, database or browser.
import { installIfNeeded, npm } from './steps.js';

installIfNeeded();
// Some unit tests import the package as it is built.
for (const script of ['lint', 'typecheck', 'build:server']) npm('run', '--silent', script);
npm('exec', '--no', '--', 'vitest', 'run', 'test/unit', '--maxWorkers', '100%', ...process.argv.slice(2));
