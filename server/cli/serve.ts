import { fileURLToPath } from 'node:url';
import type { Command } from 'commander';
import { limits } from '../../shared/protocol/limits.ts';
import type { EffectHandlers } from '../core/effects.ts';
import type { Game } from '../define-game/define-game.ts';
import type { CapacityOptions } from '../ops/capacity.ts';
import { MOST_PROCESSES } from '../workers/messages.ts';
import { httpUrl, setting, storeOption, wholeNumber } from './options.ts';

/** What comes from the module of `--games`. */
interface Imported {
  gameModules: readonly string[];
  effects: EffectHandlers;
}

interface ServeOptions extends CapacityOptions, Imported {
  port: number;
  host?: string;
  lan?: boolean;
  store: string;
  processes?: number;
  balance: boolean;
  publicUrl?: string;
  trustProxy?: boolean;
  adminToken?: string;
  createKey?: string;
  allowUnsafeRedis?: boolean;
  replicas?: number;
  logLevel: string;
}

const PAGE = fileURLToPath(new URL('../../../dist/web', import.meta.url));

async function serve(games: readonly Game[], { lan, logLevel, ...options }: ServeOptions): Promise<void> {
  const [{ createServer }, { createLog }] = await Promise.all([
    import('../create-server.ts'),
    import('../ops/log.ts'),
  ]);
  const host = options.host ?? (lan ? '0.0.0.0' : '127.0.0.1');
  const log = createLog(logLevel);
  // This process is ours, and a promise that one game leaves to fail must not end every world in it.
  process.on('unhandledRejection', (err) => log.error({ err }, 'unhandled rejection'));
  const server = await createServer({ ...options, games, host, log, page: PAGE }).catch((error) => {
    if (error.code !== 'EADDRINUSE') throw error;
    throw new Error(`Port ${options.port} is in use. Stop what is on it, or choose another with --port`);
  });
  const { url, shareUrl, isFirst } = server;
  if (!isFirst) return;
  const isNpmStart = process.env.npm_lifecycle_event === 'start';
  const lines = [`Tidekeep is running. Play at ${url}`];
  if (options.publicUrl) lines.push(`Players are sent to it at ${options.publicUrl}`);
  if (shareUrl) lines.push(`Friends on your network can open ${shareUrl}`);
  else if (!options.host && !options.publicUrl)
    lines.push(`To let friends on your network in, start it with${isNpmStart ? ': npm start --' : ''} --lan`);
  if (options.adminToken) lines.push(`The operator's console is at ${url}/console/`);
  console.log(lines.join('\n'));
}

export function addServe(program: Command, games: readonly Game[], imported: Imported): void {
  program
    .command('serve')
    .description('run the game server and its page on one port')
    .addOption(
      setting('--port <number>', 'the port to listen on').default(2567).argParser(wholeNumber(0, 65_535)),
    )
    .addOption(setting('--host <address>', 'the address to listen on (default: 127.0.0.1)'))
    .addOption(setting('--lan', 'let other devices on your network in, and print their link'))
    .addOption(storeOption())
    .addOption(
      setting(
        '--processes <number>',
        'run this many workers behind the port; SIGUSR2 replaces them in turn',
      ).argParser(wholeNumber(1, MOST_PROCESSES)),
    )
    .addOption(setting('--no-balance', 'run each world in the process that was asked for it, and move none'))
    .addOption(setting('--public-url <url>', 'where clients reach this very server').argParser(httpUrl))
    .addOption(setting('--trust-proxy', "take callers' addresses from the one proxy in front"))
    .addOption(setting('--admin-token <token>', 'opens the console, scenarios and metrics, and lifts quotas'))
    .addOption(setting('--create-key <key>', 'makes creating or importing a world need this key'))
    .addOption(setting('--max-rooms <number>', 'the most rooms for each process').argParser(wholeNumber(1)))
    .addOption(
      setting('--max-load <percent>', 'the sustained load above which it takes no more rooms')
        .default(limits.loadPercent)
        .argParser(wholeNumber(1, 100)),
    )
    .addOption(
      setting('--max-store-mb <number>', "the store's size from which new worlds are refused")
        .default(limits.storeMb)
        .argParser(wholeNumber(1)),
    )
    .addOption(
      setting(
        '--replicas <number>',
        'replicas that must have each commit (default: all that keep up)',
      ).argParser(wholeNumber(0)),
    )
    .addOption(setting('--allow-unsafe-redis', 'accept a Redis that may lose data when it fails'))
    .addOption(
      setting('--log-level <level>', 'what to log')
        .choices(['debug', 'info', 'warn', 'error'])
        .default('info'),
    )
    .action((options: ServeOptions) => serve(games, { ...options, ...imported }));
}
