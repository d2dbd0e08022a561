import { describe, expect, test } from 'vitest';
import { openSnapshot } from '../../server/define-game/snapshot.ts';
import { bareWorld, newEnemy } from '../../server/games/island/entities.ts';
import { island } from '../../server/games/island/index.ts';
import { checkResume, runGame } from '../../server/testing/index.ts';
import { phaseAt } from '../../shared/island/clock.ts';
import { strangerRules } from '../../shared/island/content.ts';
import { Prediction } from '../../shared/island/prediction.ts';
import { at } from '../support/island.ts';

const SECOND = 20;
const HOUR_MS = 3_600_000;

/** A bare island whose days outlast the test, with p1, p2 and so on in these roles. */
function party(roles, arrange = (_world) => {}) {
  const world = bareWorld(1);
  world.clock.dayMs = HOUR_MS;
  arrange(world);
  const run = runGame(island, { state: { world, characters: [], paused: false } });
  const player = (id) => world.players.find((each) => each.id === id);
  const ask = (id, type, input) => run.request(id, type, input)?.code ?? 'done';
  function arrive(id, role = 'stranger', account = id) {
    run.join(id, id, account, role);
    run.step();
    return player(id);
  }
  /** Time passes, in which these players keep doing something. */
  function pass(ticks, ...active) {
    const events = [];
    for (let left = ticks; left > 0; left -= 5 * SECOND) {
      for (const id of active) run.send(id, 'act', { held: true });
      events.push(...run.run(Math.min(left, 5 * SECOND)));
    }
    return events;
  }
  for (const [index, role] of roles.entries()) arrive(`p${index + 1}`, role);
  return { run, world, player, ask, arrive, pass, phase: () => phaseAt(world.clock, world.tick) };
}

const strangers = (count, arrange) => party(Array(count).fill('stranger'), arrange);
const onDay = (day) => (world) => {
  world.clock.offsetMs = (day - 1) * (HOUR_MS + 60_000);
};
const purseOf = ({ gold, wood, stone }) => [gold, wood, stone];
const tile = at(4, 0);
const vote = (character) => ({ character, vote: true });

test('a world among friends holds nothing of all this', () => {
  const { world, player, ask } = party(['friend', 'friend'], onDay(3));
  expect(purseOf(player('p2'))).toEqual([500, 500, 500]);
  expect([ask('p1', 'build', { kind: 'wall', tile }), ask('p2', 'voteOut', vote('p1'))]).toEqual([
    'done',
    'no_vote',
  ]);
  expect(Object.keys(world)).toEqual(Object.keys(bareWorld(1)));
  expect(world.structures[0]).not.toHaveProperty('builder');
  expect(ask('p2', 'sell', { tile })).toBe('done');
});

describe('structures', () => {
  test('are sold and turned only by the stranger who built them, while all of it is theirs', () => {
    const { ask } = strangers(2);
    const other = at(5, 0);
    for (const each of [tile, other]) ask('p1', 'build', { kind: 'wall', tile: each });
    expect([ask('p2', 'sell', { tile }), ask('p2', 'rotate', { tile })]).toEqual(['not_yours', 'not_yours']);
    expect([ask('p1', 'upgrade', { tile }), ask('p1', 'sell', { tile })]).toEqual(['done', 'done']);
    expect(ask('p2', 'upgrade', { tile: other })).toBe('done');
    expect(['p1', 'p2'].map((id) => ask(id, 'sell', { tile: other }))).toEqual(['not_yours', 'not_yours']);
  });

  test('of an owner are safe from a visitor, whose own the owner can clear away', () => {
    const { ask } = party(['friend', 'visitor']);
    ask('p1', 'build', { kind: 'wall', tile });
    ask('p2', 'build', { kind: 'wall', tile: at(5, 0) });
    expect([ask('p2', 'sell', { tile }), ask('p1', 'sell', { tile: at(5, 0) })]).toEqual([
      'not_yours',
      'done',
    ]);
  });

  test('do not pass to the next player of a seat', () => {
    const { run, ask, pass, arrive } = strangers(2);
    ask('p2', 'build', { kind: 'tower1', tile });
    run.leave('p2');
    pass(strangerRules.absentTicks + SECOND, 'p1');
    arrive('p2', 'stranger', 'another');
    expect(['p1', 'p2'].map((id) => ask(id, 'sell', { tile }))).toEqual(['not_yours', 'not_yours']);
  });

  test('of a stranger shut nobody in, on the server or in prediction', () => {
    const { run, player, ask } = party(['friend', 'visitor']);
    Object.assign(player('p1'), { x: 65, y: 60 });
    for (const dx of [4, 5, 6])
      for (const dy of [-1, 0, 1]) ask('p2', 'build', { kind: 'wall', tile: at(dx, dy) });
    expect(run.world.structures).toHaveLength(8);
    const prediction = new Prediction(run.view, 'p1', () => {}, 0);
    prediction.input(1, 0, 0);
    run.send('p1', 'move', { dx: 1, dy: 0 });
    run.run(SECOND);
    expect(player('p1').x).toBeGreaterThan(68);
    expect(prediction.position(1000).x).toBeCloseTo(player('p1').x, 0);
  });
});

describe('the night', () => {
  test('falls once the only player who has not called it is idle', () => {
    const { ask, pass, phase } = strangers(2);
    ask('p1', 'callNight');
    pass(strangerRules.idleTicks - SECOND);
    expect(phase()).toBe('day');
    pass(2 * SECOND);
    expect(phase()).toBe('dusk');
  });

  test('needs most of those who play, so that one can neither force it nor keep it off', () => {
    const { ask, pass, phase } = strangers(3);
    ask('p1', 'callNight');
    pass(2 * strangerRules.idleTicks, 'p2', 'p3');
    expect(phase()).toBe('day');
    ask('p2', 'callNight');
    expect(phase()).toBe('dusk');
  });

  test('does not fall because a stranger reloads the page', () => {
    const { run, ask, pass, phase } = strangers(2);
    run.leave('p2');
    ask('p1', 'callNight');
    pass(5 * SECOND);
    expect(phase()).toBe('dawn');
  });

  test('is never called by visitors over the head of an owner, however idle', () => {
    const { ask, pass, phase } = party(['friend', 'visitor', 'visitor']);
    for (const id of ['p2', 'p3']) ask(id, 'callNight');
    pass(2 * strangerRules.idleTicks);
    expect(phase()).toBe('day');
    ask('p1', 'callNight');
    expect(phase()).toBe('dusk');
  });

  test('is no larger for idlers, who get none of its gold, and shrinks when players walk away', () => {
    const { run, world, player, ask, pass } = strangers(4);
    pass(strangerRules.uncountedTicks + SECOND, 'p1', 'p2', 'p3');
    const enemy = { ...newEnemy(world, 'crab', at(0, 3)), health: 1, ticks: 9999 };
    run.cache.enemies.add(enemy);
    pass(SECOND, 'p1');
    expect(['p1', 'p4'].map((id) => player(id).gold)).toEqual([503, 500]);
    for (const id of ['p1', 'p2']) ask(id, 'callNight');
    expect(world.wave.size).toBe(22);
    for (const id of ['p2', 'p3']) run.leave(id);
    pass(SECOND, 'p1');
    expect(world.wave).toMatchObject({ size: 8, left: 8 });
  });
});

describe('a seat', () => {
  test('is freed when its player has long been gone or idle, but not while all are idle', () => {
    const { run, world, pass } = strangers(3);
    run.leave('p3');
    const unseated = (events) => events.filter(({ type }) => type === 'unseated');
    expect(unseated(pass(strangerRules.unusedTicks + 2 * SECOND))).toMatchObject([
      { character: 'p3', why: 'absent' },
    ]);
    expect(unseated(pass(2 * SECOND, 'p1'))).toMatchObject([{ character: 'p2', why: 'idle' }]);
    expect([world.players.length, run.state.characters.length, run.state.seating.banned]).toEqual([
      1,
      1,
      undefined,
    ]);
  });

  test('of a friend is never freed, and visitors alone do not make time run or build', () => {
    const { run, world, ask, pass } = party(['friend', 'friend', 'visitor']);
    run.leave('p2');
    pass(strangerRules.unusedTicks + SECOND, 'p3');
    expect(world.players).toHaveLength(3);
    run.leave('p1');
    const { tick } = world;
    expect(ask('p3', 'build', { kind: 'wall', tile })).toBe('paused');
    expect(world.tick).toBe(tick);
  });
});

describe('a newcomer', () => {
  test('on day 3 can fight at once, and afford two upgraded towers', () => {
    const { player, ask } = strangers(1, onDay(3));
    expect(player('p1')).toMatchObject({ weapon: 'sword', armour: ['shield', 'helmet'], gold: 800 });
    const deeds = [tile, at(-4, 0)].flatMap((each) => [
      ask('p1', 'build', { kind: 'tower1', tile: each }),
      ask('p1', 'upgrade', { tile: each }),
    ]);
    expect(deeds).toEqual(Array(4).fill('done'));
  });

  test('who comes again has only what they left, whether or not their seat was freed', () => {
    const { run, ask, pass, arrive } = strangers(2, onDay(3));
    ask('p2', 'build', { kind: 'tower3', tile });
    ask('p2', 'buy', { ware: 'trident' });
    run.leave('p2');
    expect(purseOf(arrive('p2'))).toEqual([300, 500, 400]);
    run.leave('p2');
    pass(strangerRules.absentTicks + SECOND, 'p1');
    expect(run.world.players).toHaveLength(1);
    expect(arrive('p3', 'stranger', 'p2')).toMatchObject({
      gold: 300,
      wood: 500,
      stone: 400,
      weapon: 'trident',
    });
  });

  test('under ever new names draws no more than the island has to give', () => {
    const { run, ask, arrive } = strangers(2, onDay(3));
    let drawn = 1600;
    for (let name = 0; name < 20; name++) {
      const farmer = arrive('p3', 'stranger', `farmer ${name}`);
      drawn += farmer.stone;
      farmer.stone = 0;
      run.run(3 * SECOND);
      for (const id of ['p1', 'p2']) ask(id, 'voteOut', vote('p3'));
    }
    expect(drawn).toBe(8 * 500 + 2 * 800);
    expect(arrive('p3', 'stranger', 'last')).toMatchObject({ stone: 0, gold: 800, weapon: 'sword' });
  });
});

describe('a vote', () => {
  test('of most players puts one out for good, and lets anyone clear away what they built', () => {
    const { run, player, ask } = strangers(4);
    ask('p4', 'build', { kind: 'wall', tile });
    for (const id of ['p1', 'p1', 'p2']) ask(id, 'voteOut', vote('p4'));
    ask('p2', 'voteOut', { character: 'p4', vote: false });
    ask('p3', 'voteOut', vote('p4'));
    expect([...run.view.strangers.get('p4').voters]).toEqual(['p1', 'p3']);
    ask('p2', 'voteOut', vote('p4'));
    expect([player('p4'), Object.keys(run.state.seating.banned)]).toEqual([undefined, ['p4']]);
    expect(ask('p1', 'sell', { tile })).toBe('done');
  });

  test('of one player alone is never enough, and idlers need not be waited for', () => {
    const { player, ask, pass } = strangers(5);
    ask('p1', 'voteOut', vote('p5'));
    pass(2 * strangerRules.idleTicks, 'p1');
    expect(player('p5')).toBeDefined();
    pass(SECOND, 'p2', 'p3', 'p4', 'p5');
    ask('p2', 'voteOut', vote('p5'));
    expect(player('p5')).toBeDefined();
    pass(2 * strangerRules.idleTicks, 'p5');
    expect(player('p5')).toBeUndefined();
  });

  test('is not open to a crowd that has just come, to visitors, or against oneself or nobody', () => {
    const { ask, pass, arrive } = strangers(1);
    pass(strangerRules.newTicks, 'p1');
    arrive('p2');
    expect(['p1', 'p2', 'p7'].map((id) => ask('p2', 'voteOut', vote(id)))).toEqual([
      'too_new',
      'no_vote',
      'no_vote',
    ]);
    const owned = party(['friend', 'visitor', 'visitor']);
    expect(['p1', 'p3'].map((id) => owned.ask('p2', 'voteOut', vote(id)))).toEqual(['no_vote', 'no_vote']);
  });
});

test('a stranger who floods the chat gets five lines, and then one in three seconds', () => {
  const { ask } = strangers(1);
  const answers = Array.from({ length: 30 * SECOND }, () => ask('p1', 'chat', { text: 'spam' }));
  expect(answers.filter((answer) => answer === 'done')).toHaveLength(14);
});

describe('the end of an island with no owner', () => {
  function won(roles) {
    const table = party(roles);
    const { run, world } = table;
    world.wave.day = world.days;
    run.cache.enemies.add({ ...newEnemy(world, 'boss', at(0, 3)), health: 1, ticks: 9999 });
    table.pass(SECOND, 'p1');
    expect(world.outcome).toBe('won');
    return table;
  }

  test('keeps newcomers out, and after a while ends it', () => {
    const { run, world } = strangers(1);
    world.crystal.health = 0;
    run.step();
    expect(run.state.seating).toEqual({ closed: true });
    run.advance(strangerRules.endAfterMs);
    expect(run.state.seating.ended).toBe(true);
  });

  test('is called off by going on in endless mode, which a visitor cannot choose for an owner', () => {
    const { run, ask, pass } = won(['stranger']);
    ask('p1', 'goEndless');
    pass(SECOND);
    expect([run.state.seating, run.alarms]).toEqual([{}, {}]);
    const owned = won(['friend', 'visitor']);
    expect([owned.ask('p2', 'goEndless'), owned.run.state.seating]).toEqual(['not_host', undefined]);
  });

  test('does not follow it into a copy that has an owner', async () => {
    const { state } = await openSnapshot(island, await won(['stranger', 'stranger']).run.save());
    const copy = runGame(island, { state });
    copy.join('p1');
    copy.run(SECOND);
    expect([copy.state.seating, copy.alarms, copy.world.strangers]).toEqual([{}, {}, undefined]);
  });
});

test('an island of strangers resumes exactly, through votes and freed seats', () => {
  const { run, ask, pass } = strangers(4);
  ask('p4', 'build', { kind: 'wall', tile });
  run.leave('p4');
  pass(strangerRules.absentTicks - 5 * SECOND, 'p1', 'p2', 'p3');
  ask('p1', 'voteOut', vote('p3'));
  checkResume(run, { ticks: 10 * SECOND, saveWhen: ({ tick }) => tick % 50 === 0, followTicks: 60 });
  expect(run.world.departed).toHaveLength(1);
});
