import fc from 'fast-check';
import { Packr } from 'msgpackr';
import { z } from 'zod';
import { dataFrame, doublingError, requestFrame } from './frames.ts';

const packr = new Packr({ moreTypes: true });

const oddValue = fc.oneof(
  fc.constantFrom(
    Number.NaN,
    Number.POSITIVE_INFINITY,
    -0,
    -1,
    0.5,
    2 ** 31,
    2 ** 53,
    1e308,
    null,
    undefined,
  ),
  fc.constantFrom(
    '',
    '__proto__',
    'constructor',
    '<script>',
    '\0',
    '\ud800',
    '\r\nX: y',
    '../..',
    'x'.repeat(999),
  ),
  fc.anything({ maxDepth: 2, withBigInt: true, withMap: true, withDate: true, withTypedArray: true }),
);

/** What a schema takes, often at its bounds, and now and then with something else in a field's place. */
function nearly(shape) {
  return fc.oneof({ weight: 12, arbitrary: fitting(shape) }, oddValue);
}

function fitting({ type, anyOf, properties = {}, required = [], enum: choices, minimum = 0, maximum = 99 }) {
  if (anyOf) return fc.oneof(...anyOf.map(fitting));
  if (choices) return fc.constantFrom(...choices);
  if (type === 'integer') return fc.integer({ min: minimum, max: maximum });
  if (type === 'boolean') return fc.boolean();
  if (type === 'string') return fc.string({ unit: 'grapheme' });
  if (type !== 'object') return fc.constant(null);
  const fields = Object.entries(properties).map(([name, shape]) => [name, nearly(shape)]);
  return fc.record(Object.fromEntries(fields), { requiredKeys: required, noNullPrototype: true });
}

const inputsFor = (schema) => nearly(z.toJSONSchema(schema, { io: 'input', unrepresentable: 'any' }));

const spoilt = (bytes) =>
  fc.tuple(bytes, fc.nat(), fc.nat(255), fc.boolean()).map(([original, place, byte, cut]) => {
    const copy = Buffer.from(original);
    copy[place % copy.length] = byte;
    return cut ? copy.subarray(0, place % copy.length) : copy;
  });

/** Frames for a room of this game: its commands with any input, the same damaged, and noise. */
export function badFrames(game) {
  const schemas = { ...game.commands, resume: z.null(), save: z.object({ name: z.string().optional() }) };
  const message = fc.oneof(
    ...Object.entries(schemas).map(([type, schema]) => ({
      weight: type === 'save' ? 1 : 8,
      arbitrary: fc.tuple(fc.constant(type), inputsFor(schema)),
    })),
    fc.tuple(fc.constantFrom('pause', '@join', '*', '__proto__', 'x'.repeat(200), 7), oddValue),
  );
  const framed = fc
    .tuple(message, fc.option(fc.nat(999)))
    .map(([[type, input], id]) =>
      id === null ? dataFrame(type, packr.pack(input)) : requestFrame(id, type, packr.pack(input)),
    );
  const noise = fc
    .tuple(fc.integer({ min: 9, max: 24 }), fc.uint8Array())
    .map(([code, rest]) => Buffer.of(code, ...rest));
  const hostile = fc.constantFrom(dataFrame('pause', doublingError(60)), Buffer.alloc(5000, 13), 'text');
  return fc.oneof(
    { weight: 150, arbitrary: framed },
    { weight: 4, arbitrary: spoilt(framed) },
    { weight: 3, arbitrary: noise },
    hostile,
  );
}

const asJson = (value) =>
  JSON.stringify(value, (_key, item) => (typeof item === 'bigint' ? `${item}` : item));

/** Requests for every route, in which WORLD stands for a world's id. `saves` are files to damage and upload. */
export function badRequests(games, saves) {
  const word = fc.oneof(
    fc.constantFrom('1', '2', '-1', '1e9', 'NaN', '%00', '%E0%A4', '__proto__', '*', 'x'.repeat(3000)),
    fc.string({ unit: 'grapheme', minLength: 3 }).map(encodeURIComponent),
  );
  const route = (method, path, body = fc.constant(undefined)) =>
    fc.record({
      method: fc.constant(method),
      path: typeof path === 'string' ? fc.constant(path) : path,
      body,
    });
  const json = (values) =>
    fc.oneof(
      { weight: 9, arbitrary: values.map(asJson) },
      spoilt(values.map((value) => asJson(value) ?? '{}')),
    );
  const fields = (shape) => json(inputsFor(z.object(shape).partial()));
  const name = z.string();
  const newWorld = fc.oneof(
    ...games.map(({ id, options }) =>
      inputsFor(z.object({ game: z.enum([id]), options, seed: z.int32(), name })),
    ),
  );
  const routes = fc.oneof(
    route('POST', '/api/players', fields({ name })),
    route('PATCH', '/api/players/me', fields({ name })),
    route('POST', '/api/worlds', json(newWorld)),
    route(
      'POST',
      word.map((file) => `/api/worlds/import?fileName=${file}`),
      spoilt(fc.constantFrom(...saves)),
    ),
    route('PATCH', '/api/worlds/WORLD', fields({ name, parked: z.boolean() })),
    route('POST', '/api/worlds/WORLD/join', fields({ invite: name })),
    route('POST', '/api/worlds/WORLD/rollback', fields({ revision: z.int32() })),
    route(
      'GET',
      word.map((format) => `/api/worlds/WORLD/export?format=${format}&format[a]=1`),
    ),
    route(
      'DELETE',
      word.map((revision) => `/api/worlds/WORLD/history/${revision}`),
    ),
    route(
      'DELETE',
      word.map((member) => `/api/worlds/WORLD/members/${member}`),
    ),
    route(
      'POST',
      word.map((member) => `/api/worlds/WORLD/members/${member}/handover`),
    ),
    ...['GET', 'DELETE', 'PUT'].map((method) =>
      route(
        method,
        fc
          .tuple(fc.constantFrom('/', '/assets/', '/api/', '/api/worlds/', '/matchmake/'), word)
          .map((parts) => parts.join('')),
      ),
    ),
  );
  const headers = fc.option(
    fc.dictionary(
      fc.constantFrom(
        'Authorization',
        'X-Admin-Token',
        'X-Create-Key',
        'Content-Type',
        'Content-Encoding',
        'Range',
      ),
      fc.oneof(
        fc.constantFrom('gzip', 'text/plain; charset=utf-16', 'bytes=999999-', 'Bearer a.b', '%'),
        word,
      ),
    ),
    { freq: 2, nil: {} },
  );
  return fc.tuple(routes, headers).map(([request, extra]) => ({ ...request, headers: extra }));
}
