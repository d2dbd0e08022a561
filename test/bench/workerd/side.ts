// Cloudflare's runtime, self-hosted. It is large and nothing else needs it, so it is installed at its first use.
import { execFileSync } from 'node:child_process';
import { once } from 'node:events';
import { existsSync } from 'node:fs';
import { createRequire } from 'node:module';
import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { fileURLToPath } from 'node:url';
import { WebSocket } from 'ws';
import { Stretch } from '../../../dist/server/loadtest/figures.js';
import { framed, Tally } from '../../../dist/server/loadtest/tally.js';
import { random } from '../../../dist/shared/math/random.js';
import { atEnd } from '../../support/clean-up.ts';
import { freePort, launch, scratchFolder } from '../../support/processes.ts';
import { hand } from '../stock/rules.mjs';

const VERSION = '1.20261217.1';
const beside = (path) => fileURLToPath(new URL(path, import.meta.url));

function installWorkerd() {
  const folder = beside(`../../../.tools/workerd-${VERSION}`);
  const installed = join(folder, 'node_modules/workerd');
  if (!existsSync(installed)) {
    const options = ['--prefix', folder, '--no-save', '--ignore-scripts', '--no-audit', '--no-fund'];
    execFileSync('npm', ['install', ...options, `workerd@${VERSION}`], { stdio: ['ignore', 2, 2] });
  }
  return createRequire(import.meta.url)(installed).default;
}

/** What `LoadTest` does for a Colyseus server. The bots send an input when it changes, as the plain game's do. */
class Bots {
  #tally = new Tally();
  #stretch;
  #traffic = { bytesIn: 0, messagesOut: 0 };
  #counts = [];

  constructor(url, settings) {
    Object.assign(this, { url, settings });
    this.#stretch = new Stretch(settings.players);
  }

  async seat(room, player) {
    const { scenario, seed, players } = this.settings;
    const socket = new WebSocket(`${this.url}/${room}?scenario=${scenario}&seed=${seed + room}`);
    atEnd(() => socket.terminate());
    socket.on('close', () => this.#tally.fail('A bot lost its room'));
    const world = JSON.parse((await once(socket, 'message'))[0]);
    const dice = { rng: (seed + room) * players + player };
    const held = hand(() => random(dice));
    const meter = player === 0 && this.#tally.meter(room);
    if (meter) meter.start();
    let lastSeq = 0;
    socket.on('message', (patch) => {
      this.#traffic.bytesIn += framed(patch.length);
      if (meter) {
        const [tick, players, enemies] = [0, 4, 8].map((at) => patch.readFloatLE(at));
        meter.patched({}, tick);
        this.#counts[room] = {
          players,
          enemies,
          structures: world.structures.length,
          obstacles: world.obstacles.length,
        };
      }
      const input = held();
      if (input.seq === lastSeq) return;
      lastSeq = input.seq;
      this.#traffic.messagesOut++;
      socket.send(JSON.stringify(input));
    });
  }

  #take() {
    const reading = { ...this.#tally.take(), ...this.#traffic };
    for (const room of reading.rooms) room.counts = this.#counts[room.index] ?? {};
    this.#traffic = { bytesIn: 0, messagesOut: 0 };
    return [reading];
  }

  async measure(seconds) {
    this.#stretch.addEvents(this.#take());
    for (let second = 0; second < seconds; second++) {
      await sleep(1000);
      this.#stretch.add(this.#take(), undefined);
    }
  }

  result() {
    return this.#stretch.figures();
  }
}

export async function startWorkerd(settings) {
  const address = `127.0.0.1:${await freePort()}`;
  const server = launch(installWorkerd(), [
    ...['serve', beside('config.capnp'), '--socket-addr', `http=${address}`],
    ...['--directory-path', `disk=${scratchFolder()}`, '--control-fd', '1'],
  ]);
  await server.printed(/"listen"/);
  async function play({ rooms, players, warmup }) {
    const bots = new Bots(`ws://${address}`, settings);
    for (let room = 0; room < rooms; room++)
      for (let player = 0; player < players; player++) await bots.seat(room, player);
    await sleep(1000 * warmup);
    return bots;
  }
  return { server, play };
}
