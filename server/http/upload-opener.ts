import { type ChildProcess, fork } from 'node:child_process';
import { once } from 'node:events';
import { extname } from 'node:path';
import { parseArgs } from 'node:util';
import { type ErrorCode, TidekeepError } from '../../shared/protocol/errors.ts';
import { limits } from '../../shared/protocol/limits.ts';
import type { ImportDraft } from '../accounts/worlds.ts';
import type { SaveFile } from '../define-game/save-format.ts';

export interface UploadJob {
  modules: string[];
  /** The games whose saves may be opened, and the other games of the server. */
  gameIds: string[];
  closedIds: string[];
  file: SaveFile;
}

export type UploadReply =
  { draft: ImportDraft } | { refusal: { code: ErrorCode; message: string } } | { fault: string };

const PROGRAM = new URL(`./upload-process${extname(import.meta.url)}`, import.meta.url);
const IDLE_MS = 10_000;
/** How V8 ends a process whose heap is full: by this signal or, on Windows, with this code. */
const OUT_OF_MEMORY: unknown[] = ['SIGABRT', 134];

const LOADER_OPTIONS = {
  import: { type: 'string' },
  require: { type: 'string', short: 'r' },
  loader: { type: 'string' },
  conditions: { type: 'string', short: 'C' },
  'experimental-loader': { type: 'string' },
  'experimental-strip-types': { type: 'boolean' },
  'experimental-transform-types': { type: 'boolean' },
  'preserve-symlinks': { type: 'boolean' },
} as const;

/** Node's options that decide how modules load, such as tsx's. Others, such as `--eval`, must not be passed on. */
function loaderArguments(): string[] {
  const { tokens } = parseArgs({
    args: process.execArgv,
    options: LOADER_OPTIONS,
    strict: false,
    tokens: true,
  });
  return tokens.flatMap((token) => {
    if (token.kind !== 'option' || !(token.name in LOADER_OPTIONS)) return [];
    return token.value === undefined ? `--${token.name}` : `--${token.name}=${token.value}`;
  });
}

const takesTooMuch = (what: string) =>
  new TidekeepError('too_large', `The save takes too much ${what} to open`);

async function replyOf(child: ChildProcess): Promise<UploadReply> {
  const settled = new AbortController();
  const { signal } = settled;
  const timer = setTimeout(() => settled.abort(), limits.uploadOpeningMs);
  const ended = once(child, 'exit', { signal }).then(([code, killedBy]) => {
    if (OUT_OF_MEMORY.includes(killedBy ?? code)) throw takesTooMuch('memory');
    throw new Error(`The process that opens uploads ended with ${killedBy ?? code}`);
  });
  try {
    return (await Promise.race([once(child, 'message', { signal }), ended]))[0];
  } catch (error) {
    throw signal.aborted ? takesTooMuch('time') : error;
  } finally {
    clearTimeout(timer);
    settled.abort();
  }
}

/**
 * Opens uploads in a child process, because a file within every limit can still take a second to read. A thread
 * would not do: it does not get the loader that runs a game written in TypeScript.
 */
export class UploadOpener {
  #child: ChildProcess | undefined;
  #idle: NodeJS.Timeout | undefined;

  /** Takes one job at a time. */
  async open(job: UploadJob): Promise<ImportDraft> {
    clearTimeout(this.#idle);
    if (!this.#child?.connected) this.#child = this.#start();
    this.#child.send(job);
    const reply = await replyOf(this.#child).catch((error) => {
      this.#end();
      throw error;
    });
    this.#idle = setTimeout(() => this.#end(), IDLE_MS).unref();
    if ('draft' in reply) return reply.draft;
    throw 'refusal' in reply
      ? new TidekeepError(reply.refusal.code, reply.refusal.message)
      : new Error(reply.fault);
  }

  #start(): ChildProcess {
    const child = fork(PROGRAM, {
      execArgv: [...loaderArguments(), `--max-old-space-size=${limits.uploadHeapMb}`],
      serialization: 'advanced',
      stdio: ['ignore', 'ignore', 'ignore', 'ipc'],
    });
    // With no listener, an error between two uploads would end the server.
    child.on('error', () => child.kill('SIGKILL'));
    child.unref();
    child.channel?.unref();
    return child;
  }

  #end(): void {
    this.#child?.kill('SIGKILL');
    this.#child = undefined;
  }
}
