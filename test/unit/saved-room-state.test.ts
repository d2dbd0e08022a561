import { createRequire } from 'node:module';
import { Decoder, Encoder, MapSchema, Schema, SetSchema, StateView, schema, t, type } from '@colyseus/schema';
import fc from 'fast-check';
import { describe, expect, test, vi } from 'vitest';
import { withRefIds } from '../../server/colyseus/schema.ts';
import { Classes } from '../../server/saved-room/graph/classes.ts';
import { applyEdits } from '../../server/saved-room/graph/edits.ts';
import { Hydration } from '../../server/saved-room/graph/hydrate-graph.ts';
import { Layouts } from '../../server/saved-room/graph/layouts.ts';
import { Look, Tracker } from '../../server/saved-room/graph/tracker.ts';
import { migrateGraph } from '../../server/saved-room/migrate-room.ts';
import { packBody, unpackBody } from '../../server/storage/tide-file.ts';
import { pick, randomInt } from '../../shared/math/random.ts';
import { Item, Point, State, spellOut, stateMaker, Unit } from '../support/schema-states.ts';

const stored = (value) => unpackBody(packBody(value));
const refuse = ({ path, what }) => {
  throw new Error(`${path} is ${what}`);
};

/** Follows a room as a SavedRoom does, and keeps the graph that its snapshot and journal come to. */
function journal(room, { listed, encoder, leftOut = refuse, deferred } = {}) {
  const layouts = new Layouts({ classes: new Classes(room.state?.constructor, listed) });
  const tracker = new Tracker({ room, players: [] }, { layouts, fields: room, leftOut, deferred });
  tracker.look(encoder);
  const saved = { graph: stored(tracker.graph()) };
  return {
    graph: () => stored(saved.graph),
    snapshot: () => stored(tracker.graph()),
    /** Returns the bytes of the entry. */
    write(look) {
      const edits = tracker.look(encoder, look);
      applyEdits(saved, stored(edits));
      return edits.length === 0 ? 0 : packBody(edits).length;
    },
  };
}

const save = (room, options) => journal(room, options).graph();

/** Into a state that is live already, as a room's is after `onCreate`. */
function load(graph, state, { listed, migrations = [], nextRefId = 10_000 } = {}) {
  const classes = new Classes(state?.constructor, listed);
  const encoder = state && new Encoder(state);
  const hydration = new Hydration(migrateGraph(graph, 1, { id: 'test', migrations }, classes), { classes });
  if (state) withRefIds(state, nextRefId, () => hydration.fillState(['room', 'state'], state));
  const { room } = hydration.root();
  encoder?.discardChanges();
  return { ...room, encoder };
}

/** A client that may see every field. It gets the full state, and then a patch for each `sync`. */
function watch(encoder) {
  const { state } = encoder;
  const view = new StateView();
  const decoder = new Decoder(new State());
  for (const each of [...state.hidden.values(), ...state.shots]) view.add(each);
  for (const each of state.units.values()) view.add(each, 2);
  const receive = (shared, own) => {
    const cursor = { offset: 0 };
    encoder[shared](cursor);
    decoder.decode(encoder[own](view, cursor.offset, cursor));
  };
  receive('encodeAll', 'encodeAllView');
  const sync = () => {
    receive('encode', 'encodeView');
    encoder.discardChanges();
    return decoder.state;
  };
  return sync;
}

/** Changes some of a schema's numbers, and nothing else. */
function nudge(dice, object) {
  for (const [key, value] of Object.entries(object.toJSON()))
    if (typeof value === 'number' && randomInt(dice, 0, 1)) object[key] = randomInt(dice, 0, 100);
}

const UNSENT = { skip: ['note', 'plan', 'rival', 'flash'] };
const ALWAYS_SENT = { skip: [...UNSENT.skip, 'curse', 'secret'] };
const seeds = (check, numRuns = 150) =>
  fc.assert(fc.property(fc.integer(), fc.integer(), check), { seed: 6, numRuns });

describe('for random states', () => {
  test('what is loaded equals what was saved, whatever onCreate had made', () => {
    let shared = 0;
    seeds((seed, otherSeed) => {
      const state = stateMaker(seed).make();
      const loaded = load(save({ state }), stateMaker(otherSeed).make()).state;
      expect(spellOut(loaded)).toStrictEqual(spellOut(state));
      if (state.leader && [...state.units.values()].includes(state.leader)) shared++;
    });
    expect(shared).toBeGreaterThan(5);
  });

  test('a migration that changes nothing loses nothing', () => {
    seeds((seed) => {
      const state = stateMaker(seed).make();
      const loaded = load(save({ state }), new State(), { migrations: [(old) => old] }).state;
      expect(spellOut(loaded)).toStrictEqual(spellOut(state));
    });
  });

  test('a client decodes the same state, and later changes still sync', () => {
    const complaints = [vi.spyOn(console, 'error'), vi.spyOn(console, 'warn')];
    seeds((seed, otherSeed) => {
      const original = new Encoder(stateMaker(seed).make());
      original.discardChanges();
      const resumed = load(save({ state: original.state }), stateMaker(otherSeed).make()).encoder;
      const rooms = [original, resumed].map((encoder) => ({
        encoder,
        sync: watch(encoder),
        ...stateMaker(seed),
      }));
      for (let round = 0; round < 3; round++) {
        const [expected, actual] = rooms.map(({ sync }) => sync());
        expect(spellOut(actual, UNSENT)).toStrictEqual(spellOut(expected, UNSENT));
        expect(spellOut(actual, ALWAYS_SENT)).toEqual(spellOut(resumed.state, ALWAYS_SENT));
        for (const { change, encoder } of rooms) change(encoder.state);
      }
    });
    for (const complaint of complaints) expect(complaint).not.toHaveBeenCalled();
  });
});

describe('the journal', () => {
  /** Changes one random object of those that a room can reach, in a way that fits its kind. */
  function meddle(dice, room) {
    const int = (min, max) => randomInt(dice, min, max);
    const holders = new Set([room.data]);
    for (const holder of holders) {
      if (ArrayBuffer.isView(holder)) continue;
      const children =
        holder instanceof Map || holder instanceof Set ? [...holder.values()] : Object.values(holder);
      for (const child of children)
        if (typeof child === 'object' && child && !child.assign) holders.add(child);
    }
    const makers = [
      () => int(-3, 3),
      () => pick(dice, [-0, Number.NaN, 0.1, null, 5n, 'text', '\ud83d']),
      () => [1, 2, 3],
      () => ({ a: 1 }),
      () => new Map([['a', 1]]),
      () => new Set([1, 2]),
      () => new Uint16Array(200),
      () => new Date(int(0, 9)),
      () => pick(dice, [...holders]),
      () => undefined,
      () => pick(dice, [null, ...room.state.units.values(), ...room.state.queue]),
    ];
    const value = () => pick(dice, makers)();
    const key = () => pick(dice, ['a', 'b', '7', '__proto__x', `key ${int(0, 40)}`]);
    const holder = pick(dice, [...holders]);
    const ways = Array.isArray(holder)
      ? [
          () => holder.push(value(), value()),
          () => holder.shift(),
          () => holder.reverse(),
          () => holder.splice(int(0, holder.length), int(0, 2), value()),
        ]
      : holder instanceof Map
        ? [() => holder.set(key(), value()), () => holder.delete(pick(dice, ['a', ...holder.keys()]))]
        : holder instanceof Set
          ? [() => holder.add(value()), () => holder.delete([1, ...holder][int(0, holder.size)])]
          : holder instanceof Date
            ? [() => holder.setTime(int(0, 99))]
            : ArrayBuffer.isView(holder)
              ? [() => holder.fill(int(0, 9), int(0, 199), int(0, 199))]
              : [() => Object.assign(holder, { [key()]: value() }), () => delete holder[key()]];
    pick(dice, ways)();
  }

  /** What Colyseus's list of changes does not show, and objects that leave the state and come back. */
  function sneak(dice, { state, data }) {
    const unit = pick(dice, [new Unit(), ...state.units.values()]);
    const count = randomInt(dice, 0, 99);
    const ways = [
      () => unit.untracked(() => Object.assign(unit, { wide: count })),
      () => Object.assign(unit, { badge: `${count}`, plan: `${count}` }),
      () => Object.assign(pick(dice, [new Point(), ...state.party]), { madeUp: count }),
      () => state.shots.add(new Point({ x: 1 })),
      () => state.rolls.delete(6),
      () => Object.assign(data, { aside: state.queue.pop() }),
      () => Object.assign(data.aside ?? {}, { weight: count }),
      () => data.aside instanceof Item && !state.queue.includes(data.aside) && state.queue.push(data.aside),
    ];
    pick(dice, ways)();
  }

  test('with the snapshot before it comes to the room as it is, whatever changed and however', () => {
    seeds((seed) => {
      const dice = { rng: seed };
      const { make, change } = stateMaker(seed);
      const room = { state: make(), data: { list: [] } };
      const encoder = new Encoder(room.state);
      const saved = journal(room, { encoder });
      for (let round = 0; round < 12; round++) {
        if (round % 3 === 0) change(room.state);
        if (round % 2 === 0) encoder.discardChanges();
        if (round % 4 === 0) change(room.state);
        for (let count = randomInt(dice, 0, 6); count > 0; count--) meddle(dice, room);
        for (let count = randomInt(dice, 0, 3); count > 0; count--) sneak(dice, room);
        if (randomInt(dice, 0, 1)) encoder.discardChanges();
        saved.write();
        // A snapshot frees rows for use again, and the journal must still lead on from the one before it.
        const graph = round % 4 === 3 ? saved.snapshot() : saved.graph();
        const { state, data } = load(graph, new State());
        expect(spellOut({ state, data })).toStrictEqual(spellOut(room));
      }
      expect(saved.write(Look.complete)).toBe(0);
    }, 60);
  });

  test('follows a long list, in the state or not, however it is changed', () => {
    seeds((seed) => {
      const dice = { rng: seed };
      const int = (max) => randomInt(dice, 0, max);
      const words = Array.from({ length: 100 }, String);
      const room = { state: new State({ words }), words };
      const encoder = new Encoder(room.state);
      encoder.discardChanges();
      const saved = journal(room, { encoder });
      const replace = (list) => Object.assign(list, { [int(80)]: `${int(999)}` });
      const ways = [
        ...[replace, replace, replace, replace],
        (list) => list.push(list.shift()),
        (list) => list.unshift(list.pop()),
        (list) => list.splice(int(80), 1, 'spliced'),
        (list) => list.reverse(),
        (list) => list.sort(),
        () => encoder.discardChanges(),
        () => encoder.discardChanges(),
      ];
      for (let round = 0; round < 10; round++) {
        for (let count = int(4); count > 0; count--) pick(dice, ways)(pick(dice, [words, room.state.words]));
        saved.write();
        const loaded = load(saved.graph(), new State());
        expect([[...loaded.state.words], loaded.words]).toEqual([[...room.state.words], words]);
      }
    }, 60);
  });

  test('does not keep objects that have come and gone', () => {
    const room = { state: new State(), inputs: [] };
    const encoder = new Encoder(room.state);
    const saved = journal(room, { encoder });
    const rows = saved.graph().rows.length;
    for (let tick = 0; tick < 200; tick++) {
      room.inputs = [{ tick, keys: [1] }];
      room.state.units.delete(`${tick - 1}`);
      room.state.units.set(`${tick}`, new Unit());
      encoder.discardChanges();
      saved.write();
    }
    expect(saved.graph().rows.length).toBeLessThan(rows + 20);
    expect(spellOut(load(saved.graph(), new State()).inputs)).toEqual(spellOut(room.inputs));
  });

  test('holds little when little of a large room has changed', () => {
    const state = new State({ words: Array.from({ length: 5000 }, String) });
    for (let at = 0; at < 5000; at++) state.scores.set(`${at}`, at);
    const room = { state, log: Array.from({ length: 5000 }, (_, at) => at), cells: new Uint8Array(100_000) };
    const saved = journal(room, { encoder: new Encoder(state) });
    state.words[2500] = 'new';
    state.scores.delete('100');
    state.scores.set('4000', -1).set('last', 1);
    room.log.shift();
    room.log.push(-1);
    room.cells[50_000] = 1;
    expect(saved.write()).toBeLessThan(300);
    const loaded = load(saved.graph(), new State());
    expect(spellOut([loaded.state, loaded.log, loaded.cells])).toStrictEqual(spellOut(Object.values(room)));
  });

  test('has the first unsynced field of an unchanged schema at once, however large the state', () => {
    const state = new State();
    for (let at = 0; at < 3000; at++) state.units.set(`${at}`, new Unit());
    const encoder = new Encoder(state);
    encoder.discardChanges();
    const saved = journal({ state }, { encoder });
    for (const at of ['0', '1500', '2999']) {
      state.units.get(at).grudge = { against: at };
      saved.write();
      expect(load(saved.graph(), new State()).state.units.get(at).grudge).toEqual({ against: at });
    }
  });

  test('clients with and without a view get the state that Colyseus alone would send, and the journal has it', () => {
    seeds((seed) => {
      const [stock, ours] = [false, true].map((isSaved) => {
        const dice = { rng: seed };
        const { make, change } = stateMaker(seed);
        const encoder = new Encoder(make());
        const { state } = encoder;
        encoder.discardChanges();
        const saved = isSaved && journal({ state }, { encoder });
        const stranger = new Decoder(new State());
        stranger.decode(encoder.encodeAll());
        const { encode } = encoder;
        encoder.encode = (cursor, ...forView) => {
          const bytes = encode.call(encoder, cursor, ...forView);
          if (forView.length === 0) stranger.decode(bytes);
          return bytes;
        };
        const sync = watch(encoder);
        return Array.from({ length: 8 }, (_, round) => {
          if (round % 3 === 0) change(state);
          for (const unit of [...state.units.values(), ...state.hidden.values(), ...state.party, state])
            nudge(dice, unit);
          const seen = [spellOut(sync()), spellOut(stranger.state)];
          if (!saved) return seen;
          saved.write();
          expect(spellOut(load(saved.graph(), new State()).state)).toStrictEqual(spellOut(state));
          return seen;
        });
      });
      expect(ours).toStrictEqual(stock);
    }, 30);
  });

  test('numbers that keep changing are sent as Colyseus alone would, whatever else is done to their objects', () => {
    const play = (isSaved, seed) => {
      const dice = { rng: seed };
      const Dot = schema({ x: t.number(), y: t.float64(), name: t.string() }, 'Dot');
      const Group = schema({ size: t.uint8(), dots: t.array(Dot) }, 'Group');
      const Board = schema({ open: t.map(Group), secret: t.map(Group).view() }, 'Board');
      const dots = Array.from({ length: 4 }, () => new Dot({ x: 0, y: 0 }));
      const groups = [0, 2].map((at) => new Group({ size: 0, dots: dots.slice(at, at + 2) }));
      const state = new Board({ open: { ...groups } });
      const encoder = new Encoder(state);
      const stranger = new Decoder(new Board());
      stranger.decode(encoder.encodeAll());
      encoder.discardChanges();
      const saved = isSaved && journal({ state }, { encoder, deferred: seed % 2 ? ['x'] : [] });
      const number = () => pick(dice, [0, -0, 1, 2.5, 300]);
      // No byte of those numbers is 255, so this finds every object that a patch tells of, known to the client or not.
      const switchesIn = (patch) => [...patch].filter((_, at) => patch[at - 1] === 255);
      const move = (dot) => Object.assign(dot, { [pick(dice, ['x', 'y'])]: number() });
      const ways = [
        ...Array(8).fill(move),
        (dot) => Object.assign(dot, { name: `${number()}` }),
        (dot) => dot.untracked(() => move(dot)),
        (dot) => move(dot).discardAllChanges(),
        (_, at) => Object.assign(groups[at], { size: randomInt(dice, 0, 9) }),
        () => isSaved && saved.write(),
      ];
      const meddle = () => {
        for (let count = randomInt(dice, 0, 4); count > 0; count--)
          pick(dice, ways)(pick(dice, dots), randomInt(dice, 0, 1));
      };
      return Array.from({ length: 30 }, (_, round) => {
        meddle();
        const [map, key] = [pick(dice, [state.open, state.secret]), pick(dice, ['0', '1'])];
        if (round % 3 === 1 && !map.delete(key)) map.set(key, groups[key]);
        meddle();
        // Last, because Colyseus's client loses a field that is cleared and given its old value in one patch.
        if (round % 4 === 1) pick(dice, dots).x = undefined;
        const patch = encoder.hasChanges ? encoder.encode() : [];
        if (patch.length > 0) stranger.decode(patch);
        encoder.discardChanges();
        if (saved && round % 3 === 2) {
          saved.write(Look.withDeferred);
          expect(load(saved.graph(), new Board()).state.toJSON()).toStrictEqual(state.toJSON());
        }
        return [new Set(switchesIn(patch)), stranger.state.toJSON()];
      });
    };
    seeds((seed) => void expect(play(true, seed)).toStrictEqual(play(false, seed)), 60);
  });

  test('a patch of numbers that outgrows every buffer arrives whole', () => {
    const Dot = schema({ x: t.float64() }, 'Dot');
    const Dots = schema({ dots: t.array(Dot) }, 'Dots');
    const state = new Dots({ dots: [] });
    const encoder = new Encoder(state);
    const decoder = new Decoder(new Dots());
    const sync = () => {
      decoder.decode(encoder.encode());
      encoder.discardChanges();
    };
    journal({ state }, { encoder });
    for (let at = 0; at < 7000; at++) if (state.dots.push(new Dot({ x: 0 })) % 200 === 0) sync();
    for (const [at, dot] of [...state.dots].entries()) {
      dot.x = 1;
      if (at % 200 === 199) sync();
    }
    for (const [at, dot] of [...state.dots].entries()) dot.x = at + 0.1;
    sync();
    expect(decoder.state.toJSON()).toEqual(state.toJSON());
  });

  test("a schema's own accessors send the patches and throw the errors that Colyseus's do", () => {
    const play = (isSaved, seed) => {
      const dice = { rng: seed };
      const Ball = schema({ x: t.number(), spin: t.int8(), name: t.string() }, 'Ball');
      const state = new Ball();
      const encoder = new Encoder(state);
      const { get } = Object.getOwnPropertyDescriptor(Ball.prototype, 'x');
      if (isSaved) journal({ state }, { encoder });
      expect(Object.getOwnPropertyDescriptor(Ball.prototype, 'x').get === get).toBe(!isSaved);
      return Array.from({ length: 40 }, () => {
        try {
          state[pick(dice, ['x', 'spin', 'name'])] = [0, -0, 1, 2.5, NaN, 'a', undefined, null][
            randomInt(dice, 0, 7)
          ];
        } catch ({ message }) {
          return message;
        }
        const patch = [...encoder.encode()];
        encoder.discardChanges();
        return [patch, state.x, state.spin, state.name];
      });
    };
    seeds((seed) => void expect(play(true, seed)).toStrictEqual(play(false, seed)), 20);
  });

  test("leaves out a deferred field's change until it is due, or its object changes otherwise", () => {
    const [near, far] = [new Point({ x: 0, angle: 0 }), new Point({ x: 0, angle: 0 })];
    const state = new State({ party: new SetSchema([near, far]) });
    const saved = journal({ state }, { encoder: new Encoder(state), deferred: ['Point.x'] });
    const places = () => [...load(saved.graph(), new State()).state.party].map(({ x }) => Math.round(x) + 0);
    near.x = far.x = 10;
    expect(saved.write()).toBe(0);
    near.angle = 1;
    saved.write();
    expect(places()).toEqual([10, 0]);
    saved.write(Look.withDeferred);
    expect(places()).toEqual([10, 10]);
  });

  test('a client that knew the state keeps its objects when it gets the resumed one', () => {
    seeds((seed, otherSeed) => {
      const { make, change } = stateMaker(seed);
      const original = new Encoder(make());
      const decoder = new Decoder(new State());
      original.discardChanges();
      change(original.state);
      original.state.rolls.delete([...original.state.rolls][0]);
      original.discardChanges();
      decoder.decode(original.encodeAll());
      const objectsOf = ({ units, queue, party }) => [...units.values(), ...queue, ...party];
      const [objects, before] = [objectsOf(decoder.state), decoder.state.toJSON()];
      const graph = save({ state: original.state }, { encoder: original });
      const { encoder } = load(graph, stateMaker(otherSeed).make());
      decoder.decodeResync(encoder.encodeAll());
      expect(decoder.state.toJSON()).toEqual(before);
      expect(objectsOf(decoder.state).every((object, at) => object === objects[at])).toBe(true);
    }, 60);
  });
});

test('an object that was outside the state syncs when it is put in', () => {
  const saved = save({ state: new State(), deck: [new Point({ x: 10, angle: 0 })] });
  const { state, deck, encoder } = load(saved, new State());
  const sync = watch(encoder);
  state.party.add(deck.pop());
  expect([...sync().party][0].x).toBeCloseTo(10, 1);
});

test('private fields keep their types, their cycles and what they share with the state', () => {
  class Deck {
    cards = [3, 1];
    draw() {
      return this.cards.pop();
    }
  }
  const state = new State({ leader: new Unit() });
  const chain = Array.from({ length: 5000 }).reduce((next) => ({ next }), null);
  const odd = JSON.parse('{"__proto__": 1, "7": 2}');
  const values = [new Date(9), Float32Array.of(1.5), Buffer.from('ab'), Object.create(null), -0, 2n ** 70n];
  const loaded = load(
    save(
      { state, deck: new Deck(), byUnit: new Map([[state.leader, 1]]), chain, odd, values },
      { listed: [Deck] },
    ),
    new State(),
    { listed: [Deck] },
  );
  expect(loaded.deck.draw()).toBe(1);
  expect(loaded.byUnit.get(loaded.state.leader)).toBe(1);
  expect(loaded.values).toStrictEqual(values);
  expect(Object.entries(loaded.odd)).toEqual(Object.entries(odd));
  let links = 0;
  for (let link = loaded.chain; link; link = link.next) links++;
  expect(links).toBe(5000);
});

test('a class keeps what only its constructor can make', () => {
  class Counter extends Schema {
    #step = 2;
    bump = () => (this.count += this.#step);
  }
  type('number')(Counter.prototype, 'count');
  const Needy = schema(
    {
      size: t.number(),
      initialize({ size }) {
        this.size = size * 2;
      },
    },
    'Needy',
  );
  const Root = schema({ counters: t.array(Counter), needy: t.array(Needy) }, 'Root');
  const state = new Root({
    counters: [Object.assign(new Counter(), { count: 5 })],
    needy: [new Needy({ size: 4 })],
  });
  const loaded = load(save({ state }), new Root()).state;
  expect(loaded.counters[0].bump()).toBe(7);
  expect(loaded.needy[0].size).toBe(8);
});

test("a CommonJS project's schemas, which are of another copy of the classes, load too", () => {
  // By its path, since a Node that can `require` a module would give the copy that is imported above.
  const commonJs = createRequire(import.meta.url)('../../node_modules/@colyseus/schema/build/index.cjs');
  const Bag = commonJs.schema({ list: commonJs.t.array('uint8'), map: commonJs.t.map('uint8') }, 'Bag');
  const Root = commonJs.schema({ bags: commonJs.t.array(Bag) }, 'Root');
  const state = new Root({ bags: [new Bag({ list: [1, 2], map: { a: 3 } })] });
  expect(state).not.toBeInstanceOf(Schema);
  expect(load(save({ state }), new Root()).state.toJSON()).toEqual(state.toJSON());
});

test('the collections that onCreate made are filled in place', () => {
  const fresh = new State();
  const { units, shots } = fresh;
  shots.maxPerTick = 4;
  load(save({ state: new State({ units: new MapSchema({ a: new Unit() }) }) }), fresh);
  expect([units.size, fresh.shots.maxPerTick]).toEqual([1, 4]);
});

test('what cannot be saved is named, and leaves what the constructor made untouched', () => {
  class Socket {}
  expect(() => save({ bots: [{ think() {} }] })).toThrow('this.bots[…].think is a function');
  expect(() => save({ link: new Socket() })).toThrow('this.link is a Socket');
  expect(() => save({ seen: new (class Seen extends Set {})() })).toThrow('this.seen is a Seen');
  const leftOut = vi.fn();
  const state = new State({ queue: [Object.assign(new Item(), { name: 'cup', note: new Socket() })] });
  const [item] = load(save({ state }, { leftOut }), new State()).state.queue;
  expect([item.name, item.note]).toEqual(['cup', 'not declared']);
  expect(leftOut.mock.calls).toEqual([
    [{ path: 'Item.note', what: 'a Socket', unlisted: 'Socket' }, 'Item.note'],
  ]);
});

test('a list that has come to hold what cannot be saved is left as the constructor made it, not loaded with holes', () => {
  const state = new State({ queue: [Object.assign(new Item(), { note: [[1], 2] })] });
  const room = journal({ state }, { encoder: new Encoder(state), leftOut() {} });
  state.queue[0].note[0].push(() => {});
  room.write();
  expect(load(room.graph(), new State()).state.queue[0].note).toBe('not declared');
});

describe('when the schema has changed', () => {
  const rootOf = (fields, name = 'Hero') => schema({ heroes: t.map(schema(fields, name)) }, 'Root');
  const OldHero = schema({ coins: t.number() }, 'Hero');
  const saved = () =>
    save({ state: new (schema({ heroes: t.map(OldHero) }))({ heroes: { a: new OldHero({ coins: 7 }) } }) });
  const heroIn = (Root, migrations) =>
    load(saved(), new Root(), { migrations }).state.heroes.get('a').toJSON();

  test('a new field has its default, and a class may be renamed', () => {
    expect(heroIn(rootOf({ level: t.number().default(1), coins: t.number() }, 'Champion'))).toEqual({
      level: 1,
      coins: 7,
    });
  });

  test('a field that is gone, or of another type, is refused until a migration deals with it', () => {
    expect(() => heroIn(rootOf({ gold: t.number() }))).toThrow('Hero no longer has the field "coins"');
    expect(() => heroIn(rootOf({ coins: t.string() }))).toThrow("a 'string' was expected");
    const toGold = ({ state }) => {
      state.heroes = new Map([...state.heroes].map(([id, { coins }]) => [id, { gold: coins * 10 }]));
    };
    expect(heroIn(rootOf({ gold: t.number() }), [toGold])).toEqual({ gold: 70 });
  });
});
