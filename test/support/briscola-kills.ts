// Strangers play Briscola, and are watched, while its server is killed again and again.
import { AsyncLocalStorage } from 'node:async_hooks';
import { setTimeout as sleep } from 'node:timers/promises';
import { WebSocket } from 'ws';
import { TidekeepClient } from '../../client/net/index.ts';
import { random } from '../../shared/math/random.ts';
import { serveBriscola } from './briscola.ts';
import { atEnd } from './clean-up.ts';
import { scratchFolder } from './processes.ts';
import { ADMIN_TOKEN, emptyStore, guest } from './serve.ts';

const MOVES = 40;
const PATIENCE_MS = 60_000;

/** Holds the function that is given each frame of the sockets that are opened under it. */
const wiretap = new AsyncLocalStorage();

function tapSockets() {
  const { emit } = WebSocket.prototype;
  WebSocket.prototype.emit = function (name, data, ...rest) {
    if (name === 'message') wiretap.getStore()?.(Buffer.from(data));
    return emit.call(this, name, data, ...rest);
  };
  atEnd(() => delete WebSocket.prototype.emit);
}

/** Patches and messages alike write a text of two characters after the byte 0xa2. */
const cardsIn = (frame) => frame.toString('latin1').match(/(?<=\xa2)[AKQJ2-7][SHDC]/g) ?? [];

/** Patience counts from here too, since one game can last through many restarts. */
let lastKillAt = 0;

async function until(isSo, what) {
  const began = performance.now();
  while (!(await isSo())) {
    if (performance.now() > Math.max(began, lastKillAt) + PATIENCE_MS)
      throw new Error(`Gave up waiting for ${what}`);
    await sleep(5);
  }
}

/** What the clients of one world know between them, to hold the server against. */
class Match {
  /** By card, the character who has sent it as a move. */
  sent = new Map();
  /** By number of moves, what the table showed. */
  shown = new Map();
  /** The most moves that any client has been shown, or been told were stored. */
  moves = 0;
}

/** Resolves to what happened, with a line in `faults` for each broken promise. */
export async function runBriscolaKills({ kind, kills, seed, tables = 4, onKill }) {
  const dice = { rng: seed };
  const place = { store: await emptyStore(kind), folder: scratchFolder() };
  let server = await serveBriscola(place);
  const { url, port } = server;
  const matches = new Map();
  const report = { kills, games: 0, moves: 0, cardsOnWire: 0, faults: [] };
  let isKilling = true;
  let onLastMove = () => {};
  tapSockets();

  /** Follows a session to the end of its game. */
  async function follow(open, act) {
    const heard = [];
    let match;
    const tap = (frame) => heard.push(...cardsIn(frame).map((card) => [card, match?.sent.has(card)]));
    const session = await wiretap.run(tap, open);
    const { worldId, character } = session;
    const fault = (what) => report.faults.push(`${worldId}, ${character ?? 'spectator'}: ${what}`);
    match = matches.get(worldId) ?? new Match();
    matches.set(worldId, match);
    // What came before the welcome is judged as of the welcome.
    for (const each of heard) each[1] ??= match.sent.has(each[0]);
    let known = 0;
    const look = ({ phase, moves, table, lastTrick, trump }) => {
      if (moves < known) fault(`went back from move ${known} to ${moves}`);
      known = Math.max(known, moves);
      if (phase === 'waiting') return;
      const shown = [trump, table, ...lastTrick].join();
      if ((match.shown.get(moves) ?? shown) !== shown) fault(`move ${moves} changed to ${shown}`);
      match.shown.set(moves, shown);
      match.moves = Math.max(match.moves, moves);
    };
    session.on('view', look);
    session.on('rejoined', look);
    session.on('link', (link) => {
      if (link === 'rejoining') known = match.moves;
      if (session.closedBy) throw new Error(`A session in ${worldId} closed: ${session.closedBy.message}`);
    });
    await act?.(session, match);
    await until(() => session.view.phase === 'over', `the end of ${worldId}`);
    session.leave();

    const { trump, moves, players, winner } = session.view;
    const isOwn = (card) => character !== undefined && match.sent.get(card) === character;
    for (const [card, wasPlayed] of heard)
      if (!wasPlayed && card !== trump && !isOwn(card)) fault(`was sent the hidden card ${card}`);
    // If a player's own cards cannot be found on the wire, then neither could a leak.
    if (character && new Set(heard.map(([card]) => card).filter(isOwn)).size !== MOVES / 2)
      fault('the tap missed cards');
    const points = [...players.values()].reduce((sum, seat) => sum + seat.points, 0);
    if (moves !== MOVES || points !== 120) fault(`ended after ${moves} moves with ${points} points`);
    report.cardsOnWire += heard.length;
    return { worldId, score: winner ? Number(winner === character) : 0.5 };
  }

  async function playHand(session, match) {
    const mayMove = () => session.link === 'connected' && session.view.turn === session.character;
    for (;;) {
      await until(() => mayMove() || session.view.phase === 'over', `a turn in ${session.worldId}`);
      if (!mayMove()) return;
      const { moves } = session.view;
      const { hand } = session.mine;
      // A move whose answer was lost is made again, so that no card is given away without being played.
      const card = hand.find((each) => match.sent.has(each)) ?? hand[Math.floor(random(dice) * hand.length)];
      match.sent.set(card, session.character);
      const stored = session.request('play', { card });
      if (moves === MOVES - 1) onLastMove();
      if (
        await stored.then(
          () => true,
          () => false,
        )
      )
        match.moves = Math.max(match.moves, moves + 1);
      await sleep(random(dice) * 10);
    }
  }

  const persist = async (call) => {
    let result;
    const attempt = () =>
      call().then(
        (value) => (result = value),
        () => sleep(50, false),
      );
    await until(attempt, 'the server');
    return result;
  };

  /** Two guests who meet by quick play, game after game. Its own options keep each table apart. */
  async function playAtTable(players, table) {
    const spectator = new TidekeepClient({ url, adminToken: ADMIN_TOKEN, token: players[0].token });
    const ratings = [1200, 1200];
    let games = 0;
    for (; isKilling; games++) {
      let watching;
      const act = (session, match) => {
        watching ??= follow(() => persist(() => spectator.watch(session.worldId)));
        return playHand(session, match);
      };
      const quickPlay = (player) =>
        persist(() => player.quickPlay({ game: 'briscola', options: { turnSeconds: 600 - table } }));
      const [{ score }] = await Promise.all(players.map((player) => follow(() => quickPlay(player), act)));
      await watching;
      const change = (own, other, scored) =>
        Math.round(32 * (scored - 1 / (1 + 10 ** ((other - own) / 400))));
      const [first, second] = ratings;
      ratings[0] += change(first, second, score);
      ratings[1] += change(second, first, 1 - score);
      // Elo depends on the order of games, which effects do not promise.
      await until(async () => (await ratingOf(players[0])).games > games, 'a rating');
    }
    report.games += games;
    return players.map((player, index) => ({ player, rating: ratings[index], games }));
  }

  const ratingOf = ({ playerId }) =>
    persist(async () => (await fetch(`${url}/ratings?account=${playerId}`)).json());
  const newGuest = (name) => guest(url, name, { adminToken: ADMIN_TOKEN });
  const pairs = await Promise.all(
    Array.from({ length: tables }, () => Promise.all(['Ann', 'Ben'].map(newGuest))),
  );

  async function kill() {
    const timing = { rng: seed + 1 };
    const playedMoves = () => [...matches.values()].reduce((sum, { moves }) => sum + moves, 0);
    for (let count = 0; count < kills; count++) {
      // Every other kill comes just after a game's last move, when its rating is on its way.
      const target = playedMoves() + 1 + Math.floor(random(timing) * 30);
      if (count % 2 === 0) await until(() => playedMoves() >= target, 'moves');
      else await new Promise((resolve) => (onLastMove = resolve));
      await sleep(random(timing) * 40);
      await server.stop('SIGKILL');
      lastKillAt = performance.now();
      onKill?.(count + 1);
      server = await serveBriscola({ ...place, port });
    }
    isKilling = false;
  }

  const [expected] = await Promise.all([Promise.all(pairs.map(playAtTable)), kill()]);
  // An effect whose process died is due again within three seconds, and would by then have been counted twice.
  await sleep(3500);
  for (const { player, rating, games } of expected.flat()) {
    const stored = await ratingOf(player);
    if (stored.rating !== rating || stored.games !== games)
      report.faults.push(`${JSON.stringify(stored)} should be rated ${rating} after ${games} games`);
  }
  report.moves = [...matches.values()].reduce((sum, { moves }) => sum + moves, 0);
  return report;
}
