import { execFile } from 'node:child_process';
import {
  appendFileSync,
  chownSync,
  existsSync,
  mkdirSync,
  readFileSync,
  renameSync,
  rmSync,
  writeFileSync,
} from 'node:fs';
import { rm } from 'node:fs/promises';
import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { fileURLToPath } from 'node:url';
import { promisify } from 'node:util';
import pg from 'pg';
import { debianPostgres } from '../../scripts/programs.js';
import { atEnd } from './clean-up.ts';
import { freePort, launch, scratchFolder } from './processes.ts';
import { until } from './redis-nodes.ts';

const NOBODY = 65534;
/** Postgres refuses to run as root. */
const user = process.getuid?.() === 0 ? { uid: NOBODY, gid: NOBODY } : {};
const env = { PATH: [process.env.PATH, ...debianPostgres()].join(':'), LC_ALL: 'C' };
const exec = promisify(execFile);
const run = (command, ...args) => exec(command, args, { ...user, env, cwd: '/' });
const copy = (from, to) => exec('cp', ['-a', from, to]);

function dataFolder() {
  const parent = scratchFolder();
  if (user.uid) chownSync(parent, NOBODY, NOBODY);
  return join(parent, 'data');
}

/** `initdb` takes seconds, so its result is kept and copied. */
async function emptyCluster() {
  const version = /\d+/.exec((await run('postgres', '--version')).stdout)[0];
  const tools = fileURLToPath(new URL('../../.tools', import.meta.url));
  const kept = join(tools, `postgres-${version}-${process.getuid?.()}`);
  if (existsSync(kept)) return kept;
  const [made, partial] = [dataFolder(), `${kept}.${process.pid}`];
  await run(
    'initdb',
    '--no-sync',
    '--auth=trust',
    '--username=postgres',
    '--encoding=UTF8',
    '--no-locale',
    made,
  );
  mkdirSync(tools, { recursive: true });
  await copy(made, partial);
  try {
    renameSync(partial, kept);
  } catch {
    // Another test was first.
    rmSync(partial, { recursive: true });
  }
  return kept;
}

/** Runs SQL in a session of its own, and resolves to the rows. */
export async function runSql(url, text) {
  const client = new pg.Client(url);
  await client.on('error', () => {}).connect();
  return client
    .query(text)
    .then(({ rows }) => rows)
    .finally(() => client.end());
}

async function serveFolder(folder, settings, wantedPort) {
  const port = wantedPort ?? (await freePort());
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
    sql: (text) => runSql(postgres.url, text),
    /** Changes a setting while it runs, and resolves once new sessions have it. */
    async set(name, value) {
      await postgres.sql(`alter system set ${name} = '${value}'`);
      await postgres.sql('select pg_reload_conf()');
      while ((await postgres.sql(`show ${name}`))[0][name] !== value);
    },
  };
  await postgres.start();
  return postgres;
}

/** A real Postgres on loopback, with its own default settings but for these. */
export async function startPostgres(settings = {}) {
  const folder = dataFolder();
  await copy(await emptyCluster(), folder);
  return serveFolder(folder, settings);
}

/** Resolves once it streams from the primary. Commits do not wait for it until the primary is told to. */
export async function startStandby(primary, port) {
  const folder = dataFolder();
  const source = ['--host=127.0.0.1', `--port=${primary.port}`, '--username=postgres'];
  await run('pg_basebackup', ...source, '--checkpoint=fast', '--no-sync', '--pgdata', folder);
  writeFileSync(join(folder, 'standby.signal'), '');
  writeFileSync(join(folder, 'postgresql.auto.conf'), '');
  const standby = await serveFolder(
    folder,
    {
      primary_conninfo: `host=127.0.0.1 port=${primary.port} user=postgres`,
      wal_retrieve_retry_interval: '100ms',
    },
    port,
  );
  const [{ pid }] = await until(async () => {
    const rows = await standby.sql(`select pid from pg_stat_wal_receiver where status = 'streaming'`);
    return rows.length > 0 && rows;
  });
  return Object.assign(standby, {
    /** It takes nothing more from the primary until `catchUp`. */
    lag: () => process.kill(pid, 'SIGSTOP'),
    catchUp: () => process.kill(pid, 'SIGCONT'),
    /** What a lagging standby has not yet read is lost, as it would be on a slow network. */
    async promote({ isLagging = false } = {}) {
      if (isLagging) {
        await standby.kill();
        await standby.start();
      }
      await standby.sql('select pg_promote()');
    },
  });
}

/** For `killStore`: a Postgres alone, which is killed and started again. */
export async function restartingTarget() {
  const postgres = await startPostgres();
  return {
    url: postgres.url,
    hasReplica: false,
    strike: () => postgres.kill(),
    recovered: () => postgres.start(),
    mend() {},
  };
}

/** For `killStore`: a primary is killed, its standby is promoted, and the dead one's place is taken by a new standby. */
export async function failoverTarget() {
  let primary = await startPostgres();
  let standby;
  let isLagging;
  async function addStandby(port) {
    standby = await startStandby(primary, port);
    await primary.set('synchronous_standby_names', '*');
  }
  await addStandby();
  return {
    url: `postgres://postgres@127.0.0.1:${primary.port},127.0.0.1:${standby.port}/postgres`,
    async strike({ lagMs }) {
      isLagging = lagMs > 0;
      if (isLagging) standby.lag();
      await sleep(lagMs);
      await primary.kill();
    },
    recovered: () => standby.promote({ isLagging }),
    async mend() {
      const { port, folder } = primary;
      await rm(folder, { recursive: true });
      primary = standby;
      await addStandby(port);
    },
  };
}
