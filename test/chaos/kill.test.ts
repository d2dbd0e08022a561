import { setTimeout as sleep } from 'node:timers/promises';
import { expect, test } from 'vitest';
import { openSnapshot } from '../../server/define-game/snapshot.ts';
import { games } from '../../server/games/index.ts';
import { firstDifference } from '../../server/storage/canonical.ts';
import { random, randomInt } from '../../shared/math/random.ts';
import { enter, lookInto, ticksPass } from '../support/ledger.ts';
import { scratchFolder } from '../support/processes.ts';
import { KILLS, SEED, SERIES_TIMEOUT_MS } from '../support/series.ts';
import { ADMIN_TOKEN, emptyStore, guest, STORE_KINDS, serve } from '../support/serve.ts';
import { WITNESSED_SERVER, witness } from '../support/witness.ts';

const CHECKPOINT_TICKS = 20;

const setups = {
  island: {
    world: { scenario: 'siege' },
    purchases: ['buy', 'build', 'upgrade', 'sell'],
    extra: (dice) => ['buy', { ware: ['bed', 'shield', 'bow', 'clock'][randomInt(dice, 0, 3)] }],
  },
  arcade: {
    world: {},
    purchases: ['paint', 'wear'],
    extra: (dice) => ['paint', { colour: randomInt(dice, 0, 7) }],
  },
};

/** Plays by the game's bot and shops besides, asking for an answer to everything, and notes all it sends. */
function play(game, session, dice, extra) {
  const { character } = session;
  const player = { session, sent: [], lastTick: 0, playing: false };
  const bot = game.bot({ character, seed: randomInt(dice, 0, 1e6) });
  session.on('view', (view) => {
    player.lastTick = view.tick;
    if (!player.playing) return;
    for (const [type, raw] of [...bot(view), ...(random(dice) < 0.2 ? [extra(dice)] : [])]) {
      const command = { character, type, input: game.commands[type].parse(raw) };
      player.sent.push(command);
      session.request(type, raw).then(
        () => Object.assign(command, { outcome: 'done' }),
        ({ code }) => code !== 'disconnected' && Object.assign(command, { outcome: code }),
      );
    }
  });
  return player;
}

const lastTickBeforeCheckpoint = (session) =>
  new Promise((resolve) =>
    session.on('view', ({ tick }) => (tick + 1) % CHECKPOINT_TICKS === 0 && resolve()),
  );

const cases = STORE_KINDS.flatMap((kind) => games.map((game) => [game.id, kind, game]));

test.each(cases)(
  `${KILLS} SIGKILLs of a server playing %s on %s lose nothing that a player saw (seed ${SEED})`,
  { timeout: SERIES_TIMEOUT_MS },
  async (_id, kind, game) => {
    const { world: setup, purchases, extra } = setups[game.id];
    const dice = { rng: SEED };
    const env = { WITNESS_FOLDER: scratchFolder(), CHECKPOINT_TICKS };
    let server = await serve({ cli: WITNESSED_SERVER, env, store: await emptyStore(kind) });
    const guests = await Promise.all(
      ['A', 'B', 'C'].map((name) => guest(server.url, name, { adminToken: ADMIN_TOKEN })),
    );
    const world = await guests[0].createWorld({ game: game.id, seed: SEED, ...setup });
    const truth = await witness(await lookInto(server.store), game, world.id, env.WITNESS_FOLDER);
    const totals = { answered: 0, purchases: 0, unanswered: 0 };

    for (let kill = 1; kill <= KILLS; kill++) {
      const storedTick = truth.world.tick;
      const sessions = await Promise.all(guests.map((each) => enter(each, world)));
      const players = sessions.map((session) => play(game, session, { rng: randomInt(dice, 0, 1e6) }, extra));
      for (const player of players) {
        expect(player.session.view.tick, `kill ${kill}: the first tick shown`).toBeGreaterThan(storedTick);
        expect(player.session.notices).toEqual([]);
        player.playing = true;
      }
      await ticksPass(sessions[0], randomInt(dice, 15, 40));
      // Of every four kills, one falls in or near a save, and two in a save and a checkpoint of the same tick.
      if (kill % 2 === 1) await lastTickBeforeCheckpoint(sessions[0]);
      if (kill % 4 !== 0) sessions[0].save().catch(() => {});
      await sleep(randomInt(dice, 30, 130));
      await server.stop('SIGKILL');
      await expect.poll(() => sessions.every(({ link }) => link === 'rejoining')).toBe(true);
      for (const session of sessions) session.leave();

      server = await serve({ cli: WITNESSED_SERVER, env, store: server.store, port: server.port });
      await truth.catchUp();
      const taken = truth.takeCommands();
      for (const { session, sent, lastTick } of players) {
        expect(truth.world.tick, `kill ${kill}: the last tick stored`).toBeGreaterThanOrEqual(lastTick);
        // In order, each once, with the answer that was given, and at least as far as the last one answered.
        const own = taken.filter(({ character }) => character === session.character);
        expect(own, `kill ${kill}: the commands stored`).toMatchObject(sent.slice(0, own.length));
        expect(own.length).toBeGreaterThan(sent.findLastIndex(({ outcome }) => outcome));
        const answered = sent.filter(({ outcome }) => outcome);
        totals.answered += answered.length;
        totals.unanswered += sent.length - answered.length;
        totals.purchases += answered.filter(
          ({ type, outcome }) => outcome === 'done' && purchases.includes(type),
        ).length;
      }
      const resumed = await openSnapshot(game, (await guests[0].exportWorld(world.id)).bytes);
      expect(firstDifference(truth.world, resumed.state.world), `kill ${kill}: the world`).toBeUndefined();
    }
    console.log(`${game.id} on ${kind}:`, {
      kills: KILLS,
      ticks: truth.world.tick,
      hashes: truth.hashesChecked(),
      ...totals,
    });
    expect(totals.purchases).toBeGreaterThan(0);
  },
);
