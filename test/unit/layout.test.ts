import { readdirSync, readFileSync } from 'node:fs';
import { dirname, join, relative } from 'node:path';
import { fileURLToPath } from 'node:url';
import { expect, test } from 'vitest';

const ROOT = fileURLToPath(new URL('../..', import.meta.url));

const sources = ['shared', 'server', 'client']
  .flatMap((top) => readdirSync(join(ROOT, top), { recursive: true }).map((path) => join(top, path)))
  .filter((path) => /\.tsx?$/.test(path))
  .map((path) => {
    const code = readFileSync(join(ROOT, path), 'utf8').replace(/\/\*[\s\S]*?\*\/|(?<![:'])\/\/.*/g, '');
    const imports = [...code.matchAll(/(?:from |import |import\()'([^']+)'/g)].map(([, target]) =>
      target.startsWith('.') ? relative(ROOT, join(ROOT, dirname(path), target)) : target,
    );
    return { path, code, imports };
  });

test.each([
  ['shared code needs neither side, nor Node', /^shared\//, /^(server\/|client\/|node:)/],
  ['the client does not import the server', /^client\//, /^(server\/|node:)/],
  ['the server does not import the client', /^server\//, /^client\//],
  [
    'storage knows no Colyseus and nothing above it',
    /^server\/storage\//,
    /^(@colyseus|server\/(?!storage))/,
  ],
  [
    'only the stores know a database',
    /^server\/(?!storage\/stores)/,
    /^(server\/storage\/stores\/(lmdb|redis|postgres)|lmdb|ioredis|pg$)/,
  ],
  ['the core knows neither kind of world', /^server\/core\//, /^server\/(define-game|saved-room)/],
  ['SavedRoom does not know defineGame', /^server\/saved-room\//, /^server\/define-game/],
  ['defineGame does not know SavedRoom', /^server\/define-game\//, /^server\/saved-room/],
  ['nothing imports the CLI', /^server\/(?!cli)/, /^server\/cli\//],
  ['only the CLI knows our games', /^server\/(?!games|cli)/, /^(server\/games|shared\/(island|arcade))/],
  ["games use only the host's public API", /^server\/games\//, /^server\/(?!games|define-game\/game-api)/],
  ['the island does not know the arcade', /\/island\//, /\/arcade\//],
  ['the arcade does not know the island', /\/arcade\//, /\/island\//],
  ['nothing imports the umbrella package, which reads .env', /./, /^colyseus$/],
])('%s', (_rule, who, forbidden) => {
  const files = sources.filter(({ path }) => who.test(path));
  expect(files.length).toBeGreaterThan(0);
  const breaches = files.flatMap(({ path, imports }) =>
    imports.filter((target) => forbidden.test(target)).map((target) => `${path} imports ${target}`),
  );
  expect(breaches).toEqual([]);
});

const mentions = (who, pattern) =>
  sources.flatMap(({ path, code }) =>
    who.test(path) && pattern.test(code) ? [`${path}: ${pattern.exec(code)[0]}`] : [],
  );

test("only one folder touches Colyseus's private members", () => {
  // The exceptions are zod's, Node's for a timer and a socket, and names of our own.
  const privateName =
    /[.']_(?!zod|idleTimeout|destroyed|handle|reserveReturn|_proto__)_?[a-z]\w*|'~(?!never|types)\w+|\.\$(items|refId|nextPosition)/;
  expect(mentions(/^server\/colyseus\//, privateName).length).toBeGreaterThan(2);
  expect(mentions(/^server\/(?!colyseus)/, privateName)).toEqual([]);
});

test('the engine names neither of our games', () => {
  expect(mentions(/^(server\/(?!games|cli)|shared\/(net|protocol))/, /island|arcade|atlantis/i)).toEqual([]);
});

test('rules use nothing that could differ between a run and its replay', () => {
  const banned =
    /Math\.(random|a?sinh?|a?cosh?|a?tan[2h]?|pow|exp|expm1|log\w*|hypot|cbrt)\b|\bDate\b|performance\.|\basync\b|setTimeout|^let /m;
  const rules = sources.filter(({ path }) =>
    /^(server\/games|shared\/(math|island|arcade))\/(?!.*formats\/)/.test(path),
  );
  expect(rules.length).toBeGreaterThan(10);
  expect(
    rules.flatMap(({ path, code }) => (banned.test(code) ? [`${path}: ${banned.exec(code)[0]}`] : [])),
  ).toEqual([]);
});
