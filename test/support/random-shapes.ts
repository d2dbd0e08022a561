// Random zod schemas of every kind that `mirror` accepts. Each comes with a way to change a value of it a little,
// and with what a client should then see, written from the manual and not from the encoder.
import { z } from 'zod';
import { pick, random, randomInt } from '../../shared/math/random.ts';

const NAMES = ['a', 'value', 'two words', '"]; throw 1; //', '`$x', 'é\u2028\\', 'node', 'length', '1000'];
const TEXTS = ['', 'a', 'b', 'é€😀', 'half \ud83d', 'half \ud83e', 'long '.repeat(60)];
const INTEGERS = [0, 1, -1, 127, 128, 213, 255, 256, -33, 65_536, -40_000, 2 ** 31, 2 ** 32, -(2 ** 53) + 1];

export function randomShapes(dice, moreIds = []) {
  const chance = (share) => random(dice) < share;
  const upTo = (most) => randomInt(dice, 0, most);
  const many = (count, make) => Array.from({ length: count }, (_, at) => make(at));
  const leaf = (schema, values, type) => ({
    schema,
    type,
    next: (old) => (old !== undefined && old !== null && chance(0.6) ? old : pick(dice, values)),
    seen: (value) => (typeof value === 'string' ? value.toWellFormed() : value),
  });
  const primitive = () =>
    pick(dice, [
      leaf(z.string(), TEXTS, 'string'),
      leaf(z.enum(['day', 'night']), ['day', 'night'], 'string'),
      leaf(z.boolean(), [true, false], 'boolean'),
      leaf(z.int(), INTEGERS, 'number'),
      leaf(z.int().default(3), INTEGERS, 'number'),
      leaf(z.number(), [...INTEGERS, 0.1, 1 / 3, -1e-9, 1e300], 'number'),
      leaf(z.union([z.literal([1, 2]), z.literal(0.3)]), [1, 2, 0.3], 'number'),
    ]);

  const gappy = (shape) => {
    const [schema, gap] = pick(dice, [
      [shape.schema.nullable(), null],
      [z.union([shape.schema, z.null()]), null],
      [z.nullish(shape.schema), null],
    ]);
    return {
      schema,
      isGappy: true,
      isCollection: shape.isCollection,
      next: (old) => (chance(0.3) ? gap : shape.next(old ?? undefined)),
      seen: (value) => (value === null ? undefined : shape.seen(value)),
    };
  };

  const objectOf = (fields) => ({
    fields,
    schema: z.object(Object.fromEntries(fields.map(([name, { schema }]) => [name, schema]))),
    next: (old) => ({
      secret: 'hidden',
      ...Object.fromEntries(fields.map(([name, field]) => [name, field.next(old?.[name])])),
    }),
    seen: (value) => Object.fromEntries(fields.map(([name, field]) => [name, field.seen(value[name])])),
  });
  const someFields = (depth) => [
    // Now and then, enough fields to reach the indexes whose operations are also marks on the wire.
    ...many(chance(0.05) ? 17 + upTo(4) : 0, (at) => [`f${at}`, primitive()]),
    ...NAMES.filter(() => chance(0.22)).map((name) => [name, any(depth)]),
  ];

  /** Options are told apart by a tag, or else by a field that only one has. */
  const unionOf = (depth, shared) => {
    const isTagged = chance(0.7);
    const options = many(2 + upTo(1), (at) => {
      const mark = [isTagged ? 'kind' : `only${at}`, leaf(z.literal(at), [at])];
      return objectOf([...shared, mark, ...someFields(depth)]);
    });
    const optionOf = (value) => options.find((_, at) => value.kind === at || `only${at}` in value);
    const schemas = options.map(({ schema }) => schema);
    return {
      schema: isTagged && chance(0.5) ? z.discriminatedUnion('kind', schemas) : z.union(schemas),
      next: (old) => (old && chance(0.7) ? optionOf(old).next(old) : pick(dice, options).next()),
      seen: (value) => optionOf(value).seen(value),
    };
  };

  /** Items stay, go, come and change places. */
  const nextList = (item, old = []) => {
    const list = old.filter(() => chance(0.85)).map((each) => item.next(each));
    for (let added = upTo(2); added > 0; added--) list.splice(upTo(list.length), 0, item.next());
    return chance(0.1) ? list.reverse() : chance(0.05) ? [] : list;
  };
  const boxed = (item, value, isBoxed) => (isBoxed ? { value: item.seen(value) } : item.seen(value));

  const list = (item) => ({
    schema: z.array(item.schema),
    isCollection: true,
    next: (old) => nextList(item, old),
    seen: (items) => items.map((each) => boxed(item, each, item.isCollection || item.isGappy)),
  });

  /** There are few ids, so a list often holds one twice. */
  const keyedList = (depth) => {
    const id = ['id', pick(dice, [leaf(z.int(), INTEGERS), leaf(z.string(), [...TEXTS, ...moreIds])])];
    const item = chance(0.3) ? unionOf(depth, [id]) : objectOf([id, ...someFields(depth)]);
    return {
      ...list(item),
      seen: (items) => new Map(items.map((each) => [String(each.id).toWellFormed(), item.seen(each)])),
    };
  };

  const record = (item) => ({
    schema: z.record(z.string(), item.schema),
    isCollection: true,
    next: (old) =>
      Object.fromEntries(
        ['a', '7', '', 'é\ud83d', 'size']
          .filter(() => chance(0.6))
          .map((key) => [key, item.next(old?.[key])]),
      ),
    seen: (value) =>
      new Map(
        Object.entries(value)
          .filter(([, each]) => each !== null)
          .map(([key, each]) => [key.toWellFormed(), boxed(item, each, item.isCollection)]),
      ),
  });

  const tuple = (items) => {
    const isList = items.every(({ type }) => type && type === items[0].type);
    return {
      schema: z.tuple(items.map(({ schema }) => schema)),
      isCollection: isList,
      next: (old) => items.map((item, at) => item.next(old?.[at])),
      seen(value) {
        const seen = items.map((item, at) => item.seen(value[at]));
        return isList ? seen : Object.fromEntries(seen.map((each, at) => [`_${at}`, each]));
      },
    };
  };

  function any(depth) {
    const inner = depth - 1;
    const makers = [
      () => objectOf(someFields(inner)),
      () => unionOf(inner, []),
      () => list(any(inner)),
      () => keyedList(inner),
      () => record(any(inner)),
      () => tuple(many(1 + upTo(2), () => any(inner))),
    ];
    const shape = depth === 0 || chance(0.25) ? primitive() : pick(dice, makers)();
    return chance(0.25) ? gappy(shape) : shape;
  }

  return { object: () => objectOf([['first', any(3)], ...someFields(2)]) };
}
