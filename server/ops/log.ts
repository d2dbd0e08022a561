import { write, writeSync } from 'node:fs';
import { type Logger, pino } from 'pino';
import { limits } from '../../shared/protocol/limits.ts';

const RETRY_MS = 250;

/**
 * Writes to standard error without ever waiting or throwing. While it takes nothing, as on a full disk or an
 * unread pipe, lines are kept up to a limit and later ones are dropped. pino's own destination ends the process
 * on a full disk, and hangs as it exits.
 */
class StandardError {
  // Opening Node's own stream makes a pipe non-blocking, so that a write to a full one fails at once.
  readonly #fd = process.stderr.fd;
  #waiting: Buffer[] = [];
  #unwrittenBytes = 0;
  #writing = false;

  constructor() {
    // LMDB reports a full disk on the console, and that write's own failure would be an uncaught error.
    process.stderr.on('error', () => {});
    process.on('exit', () => {
      try {
        if (this.#waiting.length > 0) writeSync(this.#fd, Buffer.concat(this.#waiting));
      } catch {
        // There is nowhere left to report it.
      }
    });
  }

  write(line: string): void {
    if (this.#unwrittenBytes > limits.unwrittenLogBytes) return;
    const bytes = Buffer.from(line);
    this.#waiting.push(bytes);
    this.#unwrittenBytes += bytes.length;
    // Not at once, since a write that is under way as the process exits may never happen.
    if (!this.#writing) setImmediate(() => this.#flush());
    this.#writing = true;
  }

  #flush(): void {
    this.#writing = this.#waiting.length > 0;
    if (!this.#writing) return;
    const bytes = Buffer.concat(this.#waiting.splice(0));
    write(this.#fd, bytes, (error, count) => {
      const written = error ? 0 : count;
      this.#unwrittenBytes -= written;
      if (written < bytes.length) this.#waiting.unshift(bytes.subarray(written));
      if (error) setTimeout(() => this.#flush(), RETRY_MS).unref();
      else this.#flush();
    });
  }
}

export const createLog = (level = 'info'): Logger => pino({ level }, new StandardError());
