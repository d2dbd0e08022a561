import { createRequire } from 'node:module';
import { Decoder, Encoder, MapSchema, Schema, StateView, schema, t, type } from '@colyseus/schema';
import fc from 'fast-check';
import { describe, expect, test, vi } from 'vitest';
import { captureGraph } from '../../server/saved-room/graph/capture-graph.ts';
import { Classes } from '../../server/saved-room/graph/classes.ts';
import { hydrateContents, migrateGraph } from '../../server/saved-room/room-contents.ts';
import { packBody, unpackBody } from '../../server/storage/tide-file.ts';
import { Item, Point, State, spellOut, stateMaker, Unit } from '../support/schema-states.ts';

function save(room, { listed, ...options } = {}) {
  const classes = new Classes(room.state?.constructor, listed);
  return unpackBody(packBody(captureGraph({ room, players: [] }, { classes, ...options })));
}

/** Into a state that is live already, as a room's is after `onCreate`. */
function load(graph, state, { listed, migrations = [] } = {}) {
  const classes = new Classes(state?.constructor, listed);
  const encoder = state && new Encoder(state);
  const { room } = hydrateContents(
    migrateGraph(graph, 1, { id: 'test', migrations }, classes),
    classes,
    state,
  );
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

const UNSENT = { skip: ['note', 'plan', 'rival', 'flash'] };
const ALWAYS_SENT = { skip: [...UNSENT.skip, 'curse', 'secret'] };
const seeds = (check) => fc.assert(fc.property(fc.integer(), fc.integer(), check), { seed: 6, numRuns: 150 });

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
  const commonJs = createRequire(import.meta.url)('@colyseus/schema');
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

test('what cannot be saved is named: as an error in a saved field, as a warning in an unsynced one', () => {
  class Socket {}
  expect(() => save({ bots: [{ think() {} }] })).toThrow('room.bots[…].think is a function');
  expect(() => save({ link: new Socket() })).toThrow('room.link is a Socket, which is not in saving.classes');
  const leftOut = vi.fn();
  const state = new State({ queue: [Object.assign(new Item(), { name: 'cup', note: new Socket() })] });
  const [item] = load(save({ state }, { leftOut }), new State()).state.queue;
  expect([item.name, item.note]).toEqual(['cup', 'not declared']);
  expect(leftOut.mock.calls).toEqual([['Item.note is a Socket, which is not in saving.classes']]);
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
