// The stock rules in a Durable Object. Each tick's inputs go into its SQLite database, and workerd's output gate holds
// the patch until they are on disk. Every 30 s a snapshot takes the place of that journal.
import { random } from './random.js';
import { layOut, movePlayer, newEnemy, newPlayer, step, TICKS_PER_SECOND } from './rules.mjs';

const TICK_MS = 1000 / TICKS_PER_SECOND;
const SNAPSHOT_TICKS = 30 * TICKS_PER_SECOND;

/** The tick and two counts, and then as 32-bit floats what moves: each player's x, y and seq, and each enemy's x, y and health. */
function packPatch({ tick, players, enemies }) {
  const patch = new Float32Array(3 + 3 * (players.length + enemies.length));
  patch.set([tick, players.length, enemies.length]);
  let at = 3;
  for (const { x, y, seq } of players) {
    patch[at++] = x;
    patch[at++] = y;
    patch[at++] = seq;
  }
  for (const { x, y, health } of enemies) {
    patch[at++] = x;
    patch[at++] = y;
    patch[at++] = health;
  }
  return patch;
}

export class Room {
  sockets = new Set();
  inputs = [];

  constructor({ storage }) {
    this.sql = storage.sql;
    this.sql.exec('CREATE TABLE IF NOT EXISTS journal (tick INTEGER PRIMARY KEY, inputs TEXT)');
    this.sql.exec('CREATE TABLE IF NOT EXISTS snapshot (id INTEGER PRIMARY KEY, world TEXT)');
  }

  fetch(request) {
    const { searchParams } = new URL(request.url);
    if (!this.world) this.start(searchParams.get('scenario'), Number(searchParams.get('seed')));
    const { players } = this.world;
    const place =
      players.push({ ...newPlayer(`Bot ${players.length + 1}`), held: { dx: 0, dy: 0, seq: 0 } }) - 1;
    this.save();
    const [client, socket] = Object.values(new WebSocketPair());
    socket.accept();
    socket.addEventListener('message', ({ data }) => this.inputs.push([place, JSON.parse(data)]));
    socket.addEventListener('close', () => this.sockets.delete(socket));
    socket.send(JSON.stringify(this.world));
    this.sockets.add(socket);
    return new Response(null, { status: 101, webSocket: client });
  }

  start(scenario, seed) {
    this.world = { tick: 0, rng: seed, players: [] };
    this.roll = () => random(this.world);
    Object.assign(this.world, layOut(scenario, this.roll));
    let dueAt = Date.now();
    const run = () => {
      this.tick();
      dueAt += TICK_MS;
      setTimeout(run, dueAt - Date.now());
    };
    setTimeout(run, 0);
  }

  tick() {
    const { world } = this;
    const inputs = this.inputs.splice(0);
    for (const [place, input] of inputs) world.players[place].held = input;
    world.tick++;
    for (const player of world.players) movePlayer(player, player.held);
    for (const index of step(world)) world.enemies[index] = newEnemy(this.roll);
    this.sql.exec('INSERT INTO journal VALUES (?, ?)', world.tick, JSON.stringify(inputs));
    if (world.tick % SNAPSHOT_TICKS === 0) this.save();
    const patch = packPatch(world);
    for (const socket of this.sockets) socket.send(patch);
  }

  save() {
    this.sql.exec('INSERT OR REPLACE INTO snapshot VALUES (1, ?)', JSON.stringify(this.world));
    this.sql.exec('DELETE FROM journal');
  }
}

export default {
  fetch: (request, { ROOMS }) => ROOMS.get(ROOMS.idFromName(new URL(request.url).pathname)).fetch(request),
};
