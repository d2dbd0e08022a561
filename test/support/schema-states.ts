// Random states over every kind of field that @colyseus/schema can declare, and a way to compare them.
import {
  ArraySchema,
  CollectionSchema,
  entity,
  MapSchema,
  Schema,
  SetSchema,
  schema,
  t,
  type,
  view,
} from '@colyseus/schema';
import { pick, random, randomInt } from '../../shared/math/random.ts';

/** By decorators, applied as TypeScript's compiler applies them. */
export class Item extends Schema {
  note = 'not declared';
}
type('string')(Item.prototype, 'name');
type('number')(Item.prototype, 'weight');
type(['uint8'])(Item.prototype, 'marks');
type('string')(Item.prototype, 'curse');
view()(Item.prototype, 'curse');

export class Sword extends Item {}
type('int16')(Sword.prototype, 'edge');

export class Relic extends Item {}
entity(Relic);

export const Point = schema({ x: t.quantized({ min: -50, max: 50 }), angle: t.angle({ bits: 8 }) }, 'Point');

export const Unit = schema(
  {
    text: t.string().default('new'),
    flag: t.boolean(),
    small: t.int8(),
    wide: t.uint32(),
    long: t.int64(),
    single: t.float32(),
    double: t.float64(),
    big: t.bigint64(),
    place: t.ref(Point),
    held: t.ref(Item).optional(),
    secret: t.uint16().view(2),
    badge: t.string().fullStateOnly(),
    flash: t.uint8().patchOnly(),
    tags: t.set('string'),
    plan: t.string().noSync(),
    rival: t.ref(Object).noSync().optional(),
  },
  'Unit',
);
// Neither has a name.
const Archer = Unit.extend({ arrows: t.uint8() });
const Knight = Unit.extend({ horse: t.boolean(), bag: t.array(Item) });

export const State = schema(
  {
    round: t.uint16().default(1),
    leader: t.ref(Unit).optional(),
    units: t.map(Unit),
    scores: t.map('float64'),
    queue: t.array(Item),
    words: t.array('string'),
    party: t.set(Point),
    pile: t.collection(Item),
    rolls: t.collection('uint8'),
    shots: t.stream(Point),
    hidden: t.map(Item).view(),
  },
  'State',
);

const KEYS = ['10', '2', '1', 'a', 'B', '', 'é😀', '$class', 'x.y', '-0'];

/** Makes a state, and changes it. Objects are drawn again from those made, so that some are shared. */
export function stateMaker(seed) {
  const seeded = { rng: seed };
  const int = (min, max) => randomInt(seeded, min, max);
  const any = (items) => pick(seeded, items);
  const some = (make) => Array.from({ length: int(0, 5) }, make);
  const maybe = (make) => (int(0, 3) === 0 ? undefined : make());
  const double = () => any([0, -0, 0.1, -1e300, 2 ** 53, 100, random(seeded)]);
  const pooled = (make) => {
    const made = [];
    return () => (made.length > 0 && int(0, 3) === 0 ? any(made) : made[made.push(make()) - 1]);
  };
  const point = () => new Point({ x: random(seeded) * 100 - 50, angle: random(seeded) * 7 });
  const newItem = () => {
    const made = Object.assign(new (any([Item, Sword, Relic]))(), {
      name: any(KEYS),
      weight: int(-300, 300),
      marks: maybe(() => new ArraySchema(...some(() => int(0, 255)))),
      curse: maybe(() => any(KEYS)),
      note: any(['a', { deep: [1, new Map([[1n, new Set([Number.NaN])]])] }, '\ud83d', new Date(5)]),
    });
    return made instanceof Sword ? Object.assign(made, { edge: int(-9, 9) }) : made;
  };
  const item = pooled(newItem);
  const units = [];
  const unit = pooled(() => {
    const made = Object.assign(new (any([Unit, Archer, Knight]))(), {
      text: maybe(() => any(KEYS)),
      flag: maybe(() => any([true, false])),
      small: int(-128, 127),
      wide: int(0, 2 ** 32 - 1),
      long: int(0, 2 ** 40),
      single: int(-99, 99) / 4,
      double: double(),
      big: maybe(() => BigInt(int(-9, 9)) << 59n),
      place: maybe(point),
      held: maybe(item),
      secret: int(0, 999),
      badge: any(KEYS),
      flash: int(0, 9),
      tags: new SetSchema(some(() => any(KEYS))),
      plan: any(KEYS),
    });
    if (made instanceof Archer) made.arrows = int(0, 20);
    if (made instanceof Knight) made.bag.push(...some(item));
    units.push(made);
    made.rival = any(units);
    return made;
  });
  const mapOf = (make) => new MapSchema(new Map(some(() => [any(KEYS), make()])));

  function make() {
    const state = new State({
      round: int(0, 999),
      units: mapOf(unit),
      leader: maybe(unit),
      scores: mapOf(double),
      queue: new ArraySchema(...some(item)),
      words: new ArraySchema(...some(() => any(KEYS))),
      party: new SetSchema(some(point)),
      pile: new CollectionSchema(some(item)),
      rolls: new CollectionSchema(some(() => int(1, 3))),
      hidden: mapOf(newItem),
    });
    for (const shot of some(point)) state.shots.add(shot);
    return state;
  }

  function change(state) {
    state.round++;
    for (const each of state.units.values()) {
      Object.assign(each, { small: int(-9, 9), secret: int(0, 9), text: maybe(() => any(KEYS)) });
      each.tags.add(`tag ${state.round}`);
      if (each.place) each.place.x = int(-50, 50);
    }
    for (const each of [...state.queue, ...state.pile, ...state.hidden.values()]) each.weight++;
    for (const each of state.party) each.angle = random(seeded);
    state.units.set(`unit ${state.round}`, new Archer({ arrows: 3 }));
    state.scores.delete(any(KEYS));
    state.queue.push(newItem());
    state.words.pop();
    state.party.add(point());
    state.pile.add(newItem());
    state.rolls.add(6);
  }

  return { make, change };
}

/** All of a value as nested lists: classes, order, and which objects are one and the same. */
export function spellOut(value, { skip = [], classOf = (each) => each.constructor } = {}, seen = new Map()) {
  if (typeof value !== 'object' || value === null) return value;
  if (seen.has(value)) return ['same as', seen.get(value)];
  seen.set(value, seen.size);
  const within = (each) => spellOut(each, { skip, classOf }, seen);
  if (value instanceof Date) return ['date', value.getTime()];
  if (value[Symbol.iterator]) return [classOf(value), ...Array.from(value, within)];
  const keys = [];
  for (const key in value) if (typeof value[key] !== 'function' && !skip.includes(key)) keys.push(key);
  const present = keys.filter((key) => value[key] !== undefined).sort();
  return [classOf(value), ...present.map((key) => [key, within(value[key])])];
}
