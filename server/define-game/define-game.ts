import type { Schema } from '@colyseus/schema';
import { z } from 'zod';
import { TidekeepError } from '../../shared/protocol/errors.ts';
import type { Summary } from '../../shared/protocol/http.ts';
import { HOUR_MS, TICKS_PER_SECOND } from '../../shared/protocol/time.ts';
import type { Migration } from '../storage/migrations.ts';
import type { AccessOptions } from './access-options.ts';
import { checkDefinition } from './check-definition.ts';
import type { Mirrored } from './mirror.ts';
import type { SaveFormat } from './save-format.ts';
import type { Role, SeatingContext } from './seating.ts';
import type { Mine } from './view/mine.ts';

/** The host adds one to `tick` before each step. Everything else is the game's. */
export interface Ticking {
  tick: number;
}

export type CommandSchemas = Record<string, z.ZodType>;

/** A command as a client sends it. */
export type CommandOf<Commands extends CommandSchemas> = {
  [Type in keyof Commands & string]: [type: Type, input: z.input<Commands[Type]>];
}[keyof Commands & string];

export interface Context<Cache = undefined, Event = unknown> extends SeatingContext {
  readonly cache: Cache;
  /** Commands still run in a paused world, so that a key can be let go. */
  readonly paused: boolean;
  /** Tells every client, or only the players of some characters, once the tick is stored. A replay tells nobody. */
  emit(event: Event, options?: { to: string | readonly string[] }): void;
  /** Runs one of the game's `alarms` after this much time on the wall clock, in place of any time that it had. */
  setAlarm(name: string, afterMs: number): void;
  clearAlarm(name: string): void;
  /** Has one of the server's `effects` run once this tick is stored, until it succeeds. The payload is plain JSON. */
  effect(name: string, payload?: unknown): void;
  /**
   * From 0 up to 1, like `random(world)`, whose 32 bits a player could work out from the cards that they see. Nobody
   * can predict this one, even from a save. A replay gets the same numbers.
   */
  secretRandom(): number;
  /** The id that `identify` gave this character's player, or a guest's player id. Nothing, if it has no player. */
  accountOf(character: string): string | undefined;
  /** Saves after this tick, as a point that players can go back to. */
  checkpoint(name: string): void;
  /**
   * Puts this moment on the timeline of the world's replay, as a checkpoint also is. Whoever may watch sees the name.
   * The page has icons for the kinds `wave`, `defeat` and `victory`.
   */
  mark(name: string, kind?: string): void;
}

export interface CommandContext<Cache = undefined, Event = unknown> extends Context<Cache, Event> {
  /** The id of the character whose player sent the command. */
  readonly character: string;
}

export class Refused {
  /** Keeps an answer that happens to have a code and a message from being typed as a refusal. */
  declare private readonly refused: true;

  constructor(
    readonly code: string,
    readonly message: string,
  ) {}
}

/** Return this from a handler that changes nothing, to reject the client's request. */
export const refuse = (code: string, message = code): Refused => new Refused(code, message);

/** Anything, for the host, which holds games of every shape. */
type OwnView<Own> = unknown extends Own ? Own : Mirrored<Own>;

/** Plays one character from what a client sees. Called once for each tick that arrives. */
export type Bot<View, Commands extends CommandSchemas, Own = Any> = (
  view: View,
  mine: Own,
) => readonly CommandOf<Commands>[];

type Handler<World, Schema, Cache, Event, Answer> = (
  world: World,
  input: z.output<Schema>,
  context: CommandContext<Cache, Event>,
) => Answer;

/** The first part infers each answer, and the second asks for a handler for every command. */
type HandlersOf<World, Commands, Cache, Event, Answers> = {
  [Type in keyof Answers]: Handler<World, Commands[Type & keyof Commands], Cache, Event, Answers[Type]>;
} & Record<keyof Commands, unknown>;

type ServerHandlersOf<World, Commands, Cache, Event> = {
  [Type in keyof Commands]: (
    world: World,
    input: z.output<Commands[Type]>,
    context: Context<Cache, Event>,
  ) => unknown;
};

type Literals = '' | 0 | boolean | [] | Literals[] | { [key: string]: Literals };

/** Nothing has this type. It only stops TypeScript from widening `phase: 'day'` to `string` before it knows the world. */
type KeepLiterals = { [key: string]: Literals } & { '~never': never };

/** TypeScript infers from top to bottom, so `cache` goes above the rules that read it. */
export interface GameDefinition<
  World extends Ticking,
  Commands extends CommandSchemas,
  View extends Schema,
  Options,
  Cache,
  Event,
  Answers = Record<keyof Commands, unknown>,
  Own extends object = Any,
  ServerCommands extends CommandSchemas = CommandSchemas,
> extends AccessOptions {
  /** Stored in every save, so it can never change. */
  id: string;
  title?: string;
  maxPlayers?: number;
  /** Steps a second, from 1 to 60, and 20 by default. At 0 nothing ticks, and only commands and alarms run. */
  tickRate?: number;
  /** How much past play can be watched again. An hour by default, and at 0 only saves can be. */
  keepReplayMs?: number;
  /**
   * What players may do that shows or sets the parts of a world that its view hides. Each is closed unless it is
   * `true`: an export holds every secret, an import can hold any, and a seed tells every random number.
   */
  allow?: { export?: boolean; import?: boolean; seed?: boolean };

  /** The whole world, as plain data. Saving, loading and validating follow from it. */
  world: z.ZodType<World>;
  /** One for each released change of `world` that a default does not cover. */
  migrations?: readonly Migration[];
  /** Raise it when the same commands would lead to another world than before. */
  rulesVersion?: number;
  /** Throws if a world that fits the schema still makes no sense. Runs on every load. */
  check?(world: NoInfer<World>): void;

  /** What a player may choose for a new world. It must accept `{}`. */
  options?: z.ZodType<Options>;
  /** Set-ups for load tests, which only an admin may ask for. */
  scenarios?: readonly string[];
  create(setup: { seed: number; options: Options; scenario?: string }): NoInfer<World> | KeepLiterals;
  /** Builds what is not saved. Whatever rules read from it must follow from the world at that tick alone. */
  cache?(world: NoInfer<World>): Cache;

  /** Runs each time a character's player arrives, so the character may exist already. */
  join(
    world: NoInfer<World>,
    character: { id: string; name: string },
    context: Context<Cache, Event>,
    role: Role,
  ): void;
  /** Clears the character's held input. */
  leave?(world: NoInfer<World>, character: string, context: Context<Cache, Event>): void;
  commands?: Commands;
  /** What a handler returns answers the client's request. */
  handlers?: HandlersOf<NoInfer<World>, NoInfer<Commands>, Cache, Event, Answers>;
  /** What only server code can send, through `server.worlds.send`. */
  serverCommands?: ServerCommands;
  serverHandlers?: ServerHandlersOf<NoInfer<World>, NoInfer<ServerCommands>, Cache, Event>;
  /** Each runs once when the time given to `setAlarm` comes, even if the world is paused or nobody is in it. */
  alarms?: Record<string, (world: NoInfer<World>, context: Context<Cache, Event>) => void>;
  /** Types what rules may `emit`, and what clients get. The test kit also checks it. */
  events?: z.ZodType<Event>;
  step?(world: NoInfer<World>, context: Context<Cache, Event>): void;

  /** `...mirror(schema)` gives both this and `project`. */
  view: new () => View;
  /** Brings the view up to date. Any number of ticks may have passed, and a fresh view may come at any time. */
  project(world: NoInfer<World>, view: NoInfer<View>, cache: Cache): void;
  /** What each character alone sees, such as a hand of cards or the things near them. */
  mine?: Mine<NoInfer<World>, Own, Cache>;

  summary?(world: NoInfer<World>): Summary;
  /** Up to about a kilobyte, from which the page draws a save's thumbnail. */
  preview?(world: NoInfer<World>): string;
  /** Other programs' saves that this game reads or writes. */
  formats?: readonly SaveFormat<NoInfer<World>>[];
  bot?(setup: {
    character: string;
    seed: number;
  }): Bot<NoInfer<View>, NoInfer<Commands>, OwnView<NoInfer<Own>>>;
}

type Defaulted =
  | 'title'
  | 'maxPlayers'
  | 'tickRate'
  | 'keepReplayMs'
  | 'serverCommands'
  | 'serverHandlers'
  | 'alarms'
  | 'migrations'
  | 'rulesVersion'
  | 'options'
  | 'scenarios'
  | 'formats'
  | 'commands'
  | 'handlers'
  | 'step';

// biome-ignore lint/suspicious/noExplicitAny: the host holds games of every shape, and functions are not covariant
type Any = any;

export type Game<
  World extends Ticking = Any,
  Commands extends CommandSchemas = Any,
  View extends Schema = Any,
  Options = Any,
  Cache = Any,
  Event = Any,
  Answers = Any,
  Own extends object = Any,
> = Omit<GameDefinition<World, Commands, View, Options, Cache, Event, Any, Own>, 'create'> &
  Required<Pick<GameDefinition<World, Commands, View, Options, Cache, Event>, Defaulted>> & {
    create(setup: { seed: number; options: Options; scenario?: string }): World;
    /** A type alone, for `client.join<typeof game>`. */
    readonly '~types'?: {
      view: View;
      commands: Commands;
      event: Event;
      answers: Answers;
      mine: Mirrored<Own>;
    };
  };

export function defineGame<
  World extends Ticking,
  Commands extends CommandSchemas,
  View extends Schema,
  Options = Record<string, never>,
  Cache = undefined,
  Event = unknown,
  Answers = Record<keyof Commands, unknown>,
  Own extends object = object,
  ServerCommands extends CommandSchemas = CommandSchemas,
>(
  definition: GameDefinition<World, Commands, View, Options, Cache, Event, Answers, Own, ServerCommands>,
): Game<
  World,
  Commands,
  View,
  Options,
  Cache,
  Event,
  { [Type in keyof Answers]: Exclude<Answers[Type], Refused> },
  Own
> {
  checkDefinition(definition);
  const defaults = {
    title: definition.id,
    maxPlayers: 8,
    tickRate: TICKS_PER_SECOND,
    keepReplayMs: HOUR_MS,
    serverCommands: {},
    serverHandlers: {},
    alarms: {},
    migrations: [],
    rulesVersion: 1,
    options: z.strictObject({}),
    scenarios: [],
    formats: [],
    commands: {},
    handlers: {},
    step() {},
  };
  const given = Object.entries(definition).filter(([, value]) => value !== undefined);
  return { ...defaults, ...Object.fromEntries(given) } as Any;
}

export function requireGame(games: readonly Game[], id: string): Game {
  const game = games.find((each) => each.id === id);
  if (game) return game;
  const known = games.map((each) => each.id).join(', ');
  throw new TidekeepError('bad_request', `There is no such game here. The games are: ${known}`);
}
