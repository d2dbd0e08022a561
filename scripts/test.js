// `npm test [-- options of vitest]`, from a fresh clone on.
import { provideTestPrograms } from './programs.js';
import { buildIfNeeded, installIfNeeded, npm } from './steps.js';

provideTestPrograms();
installIfNeeded();
buildIfNeeded();
npm('run', '--silent', 'lint');
npm('run', '--silent', 'typecheck');
npm('exec', '--no', '--', 'vitest', 'run', ...process.argv.slice(2));
