// Stock clients that play the five rooms, and note whatever they find lost.
import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { fileURLToPath } from 'node:url';
import { Client } from '@colyseus/sdk';
import { atEnd } from '../clean-up.ts';
import { launch, scratchFolder } from '../processes.ts';
import { joinRoom, rooms } from './index.mjs';

const SERVER = fileURLToPath(new URL('./server.mjs', import.meta.url));
const PATIENCE_MS = 60_000;

/** Plays one seat with the SDK's own settings, and no code for reconnecting. */
function play(name, room, random, crowd) {
  const { act, counts } = rooms[name];
  const player = { room, name, highest: {}, patches: 0, rides: 0 };
  const complain = (text) => crowd.problems.push(`${name}, ${room.token}: ${text}`);
  const { state } = room;
  /** What was confirmed can be ahead of the state by a patch, so it is held only against a state after a ride. */
  let confirmed = {};
  let floor = {};
  room.onReconnect(() => {
    player.rides++;
    floor = confirmed;
  });
  room.onLeave((code) => crowd.isPlaying && complain(`was closed with ${code}`));
  room.onStateChange(() => {
    player.patches++;
    try {
      for (const [key, count] of Object.entries(counts(room))) {
        const seen = Math.max(player.highest[key] ?? 0, floor[key] ?? 0);
        if (!(count >= seen)) complain(`${key} fell from ${seen} to ${count}`);
        player.highest[key] = count;
      }
      if (room.state !== state) complain('the state is another object');
    } catch (error) {
      complain(error.message);
    }
  });
  const keepActing = async () => {
    for (; crowd.isPlaying; await sleep(20 + random() * 100)) {
      if (!room.connection.isOpen || room.reconnection.isReconnecting) continue;
      // A request that a kill cuts short is rejected, as on any dropped link.
      confirmed = (await Promise.resolve(act(room, random)).catch(() => {})) ?? confirmed;
    }
  };
  void keepActing();
  atEnd(() => {
    crowd.isPlaying = false;
    Object.assign(room.reconnection, { enabled: false, maxRetries: 0 });
    room.connection.close();
  });
  return player;
}

export function newCrowd(random) {
  const hooks = join(scratchFolder(), 'hooks');
  const servers = [];
  const visitors = [];
  // The SDK's decoder only prints what it cannot make sense of.
  const { error } = console;
  console.error = (message) => crowd.problems.push(`a client printed ${message}`);
  atEnd(() => Object.assign(console, { error }));
  const crowd = {
    players: [],
    problems: [],
    isPlaying: true,
    async serve(settings) {
      const env = { ...process.env, HOOKS: hooks, ...settings };
      const server = launch(process.execPath, ['--import', 'tsx', SERVER], { env });
      servers.push(server);
      await server.printed(/listening/);
      return server;
    },
    /** Two in each room. Resolves once they have been there for the five seconds after which the SDK reconnects. */
    async join(url) {
      for (const name of Object.keys(rooms))
        for (const token of ['ann', 'bob'])
          crowd.players.push(play(name, await joinRoom(new Client(url), name, token), random, crowd));
      await sleep(crowd.players[0].room.reconnection.minUptime);
    },
    /** Someone joins a room and leaves it. It rejects if a kill cuts the join short. */
    async visit(url) {
      const name = ['shooter', 'lobby', 'physics', 'valley'][Math.floor(random() * 4)];
      const room = await joinRoom(new Client(url), name, `visitor ${random()}`);
      const { roomId } = crowd.players.find((player) => player.name === name).room;
      if (room.roomId !== roomId) crowd.problems.push(`${name}: a visitor was put in a second room`);
      const visitor = { sessionId: room.sessionId, hasLeft: false };
      visitors.push(visitor);
      await sleep(random() * 200);
      if (room.connection.isOpen) visitor.hasLeft = (await room.leave()) === 4000;
    },
    /** Resolves once every player is connected, and has had a new patch. */
    async allPlay() {
      const before = crowd.players.map(({ patches }) => patches);
      const isBehind = ({ room, patches }, at) => !room.connection.isOpen || patches <= before[at];
      for (const deadline = Date.now() + PATIENCE_MS; crowd.players.some(isBehind); await sleep(10)) {
        if (crowd.problems.length === 0 && Date.now() < deadline) continue;
        const behind = crowd.players.filter(isBehind).map(({ name }) => name);
        throw new Error([`Not playing: ${behind}`, ...crowd.problems, servers.at(-1).stderr].join('\n'));
      }
    },
    /** All that went wrong: for the players, with the hooks, and in the servers' logs. */
    allProblems() {
      const ran = readFileSync(hooks, 'utf8').split('\n');
      const wrongCount = (hook, sessionId, expected) => {
        const count = ran.filter((line) => line === `${hook} ${sessionId}`).length;
        return count === expected ? [] : [`${hook} ran ${count} times for ${sessionId}`];
      };
      return [
        ...crowd.problems,
        ...crowd.players.flatMap(({ room }) => [
          ...wrongCount('join', room.sessionId, 1),
          ...wrongCount('leave', room.sessionId, 0),
        ]),
        ...visitors.flatMap(({ sessionId, hasLeft }) => [
          ...wrongCount('join', sessionId, 1),
          ...(hasLeft ? wrongCount('leave', sessionId, 1) : []),
        ]),
        ...servers.flatMap(({ stderr }) =>
          stderr.split('\n').filter((line) => /cannot|failed|stopped|TypeError/.test(line)),
        ),
      ];
    },
    visitors,
  };
  return crowd;
}
