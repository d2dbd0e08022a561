import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { mkdtempSync, rmSync } from 'node:fs';
import { createServer } from 'node:net';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { atEnd } from './clean-up.ts';
import { SHORT_LIVED } from './node-flags.ts';

/** A folder that is removed when the test ends, after whatever was started later has been stopped. */
export function scratchFolder() {
  const folder = mkdtempSync(join(tmpdir(), 'tidekeep-'));
  atEnd(() => rmSync(folder, { recursive: true, force: true }));
  return folder;
}

export async function freePort() {
  const probe = createServer().listen(0, '127.0.0.1');
  await once(probe, 'listening');
  const { port } = probe.address();
  await once(probe.close(), 'close');
  return port;
}

/** Starts a program, collects what it prints, and kills it when the test ends. */
export function launch(command, args, options = {}) {
  // Benchmarks start their servers here too, and those must run as a user's would.
  const flags = command === process.execPath && process.env.VITEST ? SHORT_LIVED : [];
  const child = spawn(command, [...flags, ...args], { ...options, stdio: ['ignore', 'pipe', 'pipe'] });
  const exited = new Promise((resolve, reject) => {
    child.on('close', (code, signal) => resolve(code ?? signal));
    child.on('error', reject);
  });
  const program = {
    pid: child.pid,
    stdout: '',
    stderr: '',
    exited,
    signal: (name) => child.kill(name),
    stop(name = 'SIGTERM') {
      child.kill(name);
      return exited;
    },
    /** Resolves to the match once standard output has one. */
    printed: (pattern) =>
      new Promise((resolve, reject) => {
        const look = () => {
          const match = pattern.exec(program.stdout);
          if (match) resolve(match);
        };
        child.stdout.on('data', look);
        look();
        exited.then(() => reject(new Error(`${command} ended: ${program.stdout}${program.stderr}`)), reject);
      }),
  };
  for (const stream of ['stdout', 'stderr']) {
    child[stream].setEncoding('utf8').on('data', (text) => {
      program[stream] += text;
    });
  }
  atEnd(() => program.stop('SIGKILL').catch(() => {}));
  return program;
}
