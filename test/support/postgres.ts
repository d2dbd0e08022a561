import { execFileSync } from 'node:child_process';
import { appendFileSync, chownSync, existsSync, mkdirSync, readFileSync, renameSync, rmSync } from 'node:fs';
import { join } from 'node:path';
import { fileURLToPath } from 'node:url';
import pg from 'pg';
import { debianPostgres } from '../../scripts/programs.js';
import { atEnd } from './clean-up.ts';
import { freePort, launch, scratchFolder } from './processes.ts';

const NOBODY = 65534;
/** Postgres refuses to run as root. */
const user = process.getuid?.() === 0 ? { uid: NOBODY, gid: NOBODY } : {};
const env = { PATH: [process.env.PATH, ...debianPostgres()].join(':'), LC_ALL: 'C' };
const run = (command, ...args) => execFileSync(command, args, { ...user, env, cwd: '/', encoding: 'utf8' });
const copy = (from, to) => execFileSync('cp', ['-a', from, to]);

function dataFolder() {
  const parent = scratchFolder();
  if (user.uid) chownSync(parent, NOBODY, NOBODY);
  return join(parent, 'data');
}

/** `initdb` takes seconds, so its result is kept and copied. */
function emptyCluster() {
  const version = /\d+/.exec(run('postgres', '--version'))[0];
  const tools = fileURLToPath(new URL('../../.tools', import.meta.url));
  const kept = join(tools, `postgres-${version}-${process.getuid?.()}`);
  if (existsSync(kept)) return kept;
  const [made, partial] = [dataFolder(), `${kept}.${process.pid}`];
  run('initdb', '--no-sync', '--auth=trust', '--username=postgres', '--encoding=UTF8', '--no-locale', made);
  mkdirSync(tools, { recursive: true });
  copy(made, partial);
  try {
    renameSync(partial, kept);
  } catch {
    // Another test was first.
    rmSync(partial, { recursive: true });
  }
  return kept;
}

async function serveFolder(folder, settings) {
  const port = await freePort();
  const own = {
    listen_addresses: '127.0.0.1',
    port,
    unix_socket_directories: '',
    dynamic_shared_memory_type: 'mmap',
  };
  const lines = Object.entries({ ...own, ...settings }).map(([name, value]) => `${name} = '${value}'\n`);
  appendFileSync(join(folder, 'postgresql.conf'), lines.join(''));
  const postgres = {
    port,
    folder,
    url: `postgres://postgres@127.0.0.1:${port}/postgres`,
    /** Starts it again on the same port and files, after `kill` or `stop`. */
    async start() {
      const program = launch('sh', ['-c', 'exec postgres -D "$0" 2>&1', folder], { ...user, env, cwd: '/' });
      postgres.process = program;
      // Unlike SIGKILL, this lets it end its children and free its shared memory.
      atEnd(() => program.stop('SIGQUIT'));
      await program.printed(/ready to accept (read.only )?connections/);
    },
    /** It has a process for each session, and several more. */
    pids() {
      const { pid } = postgres.process;
      return [
        pid,
        ...(readFileSync(`/proc/${pid}/task/${pid}/children`, 'utf8').match(/\d+/g) ?? []).map(Number),
      ];
    },
    /** SIGKILL for all of its processes. The first is frozen meanwhile, so that it starts no more. */
    kill() {
      postgres.process.signal('SIGSTOP');
      for (const pid of postgres.pids().slice(1)) process.kill(pid, 'SIGKILL');
      return postgres.process.stop('SIGKILL');
    },
    stop: () => postgres.process.stop('SIGINT'),
    /** Runs SQL in a session of its own, and resolves to the rows. */
    async sql(text, values) {
      const client = new pg.Client(postgres.url);
      await client.on('error', () => {}).connect();
      return client
        .query(text, values)
        .then(({ rows }) => rows)
        .finally(() => client.end());
    },
    /** Changes a setting while it runs, and resolves once new sessions have it. */
    async set(name, value) {
      await postgres.sql(`alter system set ${name} = '${value}'`);
      await postgres.sql('select pg_reload_conf()');
      while ((await postgres.sql(`show ${name}`))[0][name] !== value);
    },
    promote: () => postgres.sql('select pg_promote()'),
  };
  await postgres.start();
  return postgres;
}

/** A real Postgres on loopback, with its own default settings but for these. */
export function startPostgres(settings = {}) {
  const folder = dataFolder();
  copy(emptyCluster(), folder);
  return serveFolder(folder, settings);
}

/** Resolves once it streams from the primary, which it reaches at `port`. Commits do not wait for it until told to. */
export async function startStandby(primary, { port = primary.port, ...settings } = {}) {
  const folder = dataFolder();
  const source = ['--host=127.0.0.1', `--port=${primary.port}`, '--username=postgres'];
  run(
    'pg_basebackup',
    ...source,
    '--checkpoint=fast',
    '--no-sync',
    '--write-recovery-conf',
    '--pgdata',
    folder,
  );
  appendFileSync(
    join(folder, 'postgresql.auto.conf'),
    `primary_conninfo = 'host=127.0.0.1 port=${port} user=postgres'\nsynchronous_standby_names = ''\n`,
  );
  const standby = await serveFolder(folder, { wal_retrieve_retry_interval: '100ms', ...settings });
  await standby.process.printed(/started streaming WAL/);
  return standby;
}
