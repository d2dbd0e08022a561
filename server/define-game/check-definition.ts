// The mistakes that can be seen in a game's definition, each with its remedy.
import { limits } from '../../shared/protocol/limits.ts';
import { hostMessages } from '../../shared/protocol/room.ts';
import { isRuleName } from '../core/effects.ts';
import { type AccessOptions, accessFields, accessMistakes } from './access-options.ts';
import { mineMistakes } from './view/mine.ts';
import { coreOf, definitionOf, partsOf } from './zod-shape.ts';

type Definition = Record<string, unknown> & { id: string };

/** What to use in place of each kind of schema whose values a save or a journal cannot hold. */
const remedies: Record<string, string> = {
  date: 'a tick number',
  map: 'an array of objects that have an id',
  set: 'an array',
  bigint: 'a number or a string',
  nan: 'null',
  symbol: 'a string',
  function: 'a name, and look it up in a table',
  promise: 'plain data',
  file: 'plain data',
};

/** These change what was saved as it loads. A command is parsed only once, so it may use them. */
const worldRemedies: Record<string, string> = {
  ...remedies,
  transform: 'the type that is stored, and a migration for old saves',
  catch: '.default(), so that a bad save is refused rather than changed',
};

const requiredFunctions = ['create', 'join', 'view', 'project'];
const optionalFunctions = ['check', 'cache', 'leave', 'step', 'summary', 'preview', 'bot'];
const otherFields = [
  ...['id', 'title', 'maxPlayers', 'world', 'migrations', 'rulesVersion', 'options', 'scenarios'],
  ...['commands', 'handlers', 'events', 'formats', 'allow', 'mine'],
  ...['tickRate', 'keepReplayMs', 'alarms', 'serverCommands', 'serverHandlers', ...accessFields],
];

function* schemaMistakes(schema: unknown, root: string, known: Record<string, string>): Generator<string> {
  if (!definitionOf(schema)) return yield `${root} must be a schema of zod 4, such as z.strictObject({})`;
  for (const [type, path] of partsOf(schema, root)) {
    if (known[type]) yield `${path} is a zod ${type}, which cannot be saved. Use ${known[type]}`;
  }
}

function* functionMistakes(name: string, value: unknown): Generator<string> {
  if (typeof value !== 'function') yield `${name} must be a function`;
  else if (value.constructor.name === 'AsyncFunction')
    yield `${name} is async, but rules must finish within their tick. Do the waiting outside, and send the result as a command`;
}

function* commandMistakes(definition: Definition, commands: string, handlers: string): Generator<string> {
  const handled = new Map(Object.entries(definition[handlers] ?? {}));
  for (const [type, schema] of Object.entries(definition[commands] ?? {})) {
    if (!/^[a-zA-Z][\w-]*$/.test(type) || (hostMessages as readonly string[]).includes(type))
      yield `Rename the command "${type}": use a word other than ${hostMessages.join(', ')}`;
    yield* schemaMistakes(schema, `${commands}.${type}`, remedies);
    if (handled.has(type)) yield* functionMistakes(`${handlers}.${type}`, handled.get(type));
    else yield `Add ${handlers}.${type}, for its command`;
    handled.delete(type);
  }
  for (const type of handled.keys())
    yield `Add ${commands}.${type}, the schema of what its handler takes: z.undefined() if nothing`;
}

function* timeMistakes({ tickRate = 0, keepReplayMs = 0, alarms = {} }: Definition): Generator<string> {
  if (!Number.isInteger(tickRate) || Number(tickRate) < 0 || Number(tickRate) > limits.tickRate)
    yield `tickRate must be a whole number from 1 to ${limits.tickRate}, or 0 for a game of turns`;
  if (!Number.isInteger(keepReplayMs) || Number(keepReplayMs) < 0)
    yield 'keepReplayMs must be a whole number of milliseconds, or 0 to record no play';
  if (typeof alarms !== 'object' || !alarms) return yield 'alarms must be an object of functions';
  if (Object.keys(alarms).length > limits.alarmsPerGame)
    yield `A game can have ${limits.alarmsPerGame} alarms. Keep a list in the world, and set one alarm for its first`;
  for (const [name, alarm] of Object.entries(alarms)) {
    if (!isRuleName(name)) yield `Rename the alarm "${name}": use a word of up to 64 characters`;
    yield* functionMistakes(`alarms.${name}`, alarm);
  }
}

const allowances = ['export', 'import', 'seed'];

function* allowMistakes({ allow = {} }: Definition): Generator<string> {
  const isSound = ([name, value]: [string, unknown]) =>
    allowances.includes(name) && (value === undefined || typeof value === 'boolean');
  if (typeof allow !== 'object' || !allow || !Object.entries(allow).every(isSound))
    yield `allow must be an object that sets any of ${allowances.join(', ')} to true or false`;
}

function* mistakesIn(definition: Definition): Generator<string> {
  const { id, world, options, maxPlayers = 1, migrations = [] } = definition;
  if (typeof id !== 'string' || !/^[a-z][a-z0-9-]{0,39}$/.test(id))
    yield 'The id must be lower-case letters, digits and hyphens, such as "tag-2"';
  const known = [...otherFields, ...requiredFunctions, ...optionalFunctions];
  for (const key of Object.keys(definition)) {
    if (!known.includes(key)) yield `There is no field "${key}". The fields are ${known.join(', ')}`;
  }
  yield* schemaMistakes(world, 'world', worldRemedies);
  const { shape } = definitionOf(world);
  if (shape && definitionOf(coreOf(shape.tick))?.type !== 'number')
    yield 'Add `tick: z.int()` to the world, and start it at 0. The host counts it up';
  if (!definition.view)
    yield 'Add `...mirror(World)` to show clients the world, or a `view` and a `project` of your own';
  for (const name of [...requiredFunctions, ...optionalFunctions]) {
    if (requiredFunctions.includes(name) || definition[name] !== undefined)
      yield* functionMistakes(name, definition[name]);
  }
  for (const [at, step] of (migrations as unknown[]).entries())
    yield* functionMistakes(`migrations[${at}]`, step);
  yield* commandMistakes(definition, 'commands', 'handlers');
  yield* commandMistakes(definition, 'serverCommands', 'serverHandlers');
  yield* timeMistakes(definition);
  yield* accessMistakes(definition as AccessOptions);
  yield* allowMistakes(definition);
  yield* mineMistakes(definition);
  if (options !== undefined) yield* schemaMistakes(options, 'options', {});
  if (!Number.isInteger(maxPlayers) || Number(maxPlayers) < 1 || Number(maxPlayers) > limits.playersPerWorld)
    yield `maxPlayers must be a whole number from 1 to ${limits.playersPerWorld}`;
}

export function checkDefinition(definition: { id: string }): void {
  const [mistake] = mistakesIn(definition);
  if (mistake) throw new Error(`In the game "${definition.id}": ${mistake}`);
}

/** Of what is passed to a server as its games. */
export function checkGames(games: readonly { id: string }[] | undefined): void {
  if (!Array.isArray(games) || games.length === 0 || !games.every((game) => game && 'migrations' in game))
    throw new Error('Pass `games: [game]`, a list of what defineGame returns');
  const twice = games.find(({ id }, at) => games.findIndex((other) => other.id === id) < at);
  if (twice)
    throw new Error(`Two games have the id "${twice.id}". Saves are told apart by it, so change one`);
}
