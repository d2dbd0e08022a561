import type { Schema } from '@colyseus/schema';
import type { z } from 'zod';
import { messageOf } from '../../shared/protocol/errors.ts';
import type { Bot, CommandSchemas, Game, Refused, Ticking } from '../define-game/define-game.ts';
import type { Mirrored } from '../define-game/mirror.ts';
import { loadCopy } from '../define-game/plain-data.ts';
import { hostCommand, Simulation, type State } from '../define-game/simulation.ts';
import { capture, createState, seal } from '../define-game/snapshot.ts';
import { mineOf } from '../define-game/view/mine.ts';
import { asJournalled, type Command } from '../storage/journal.ts';
import { validate } from '../storage/validate.ts';
import { watchRules } from './traps.ts';

export interface RunSetup<World extends Ticking = Ticking> {
  seed?: number;
  options?: unknown;
  scenario?: string;
  /** Starts from this rather than from a new world. */
  state?: State<World>;
}

export interface Frame<Event> {
  commands: Command[];
  /** One for each command, in order. */
  answers: unknown[];
  events: Event[];
}

/** A world played without sockets, a store or a clock. */
export class GameRun<
  World extends Ticking,
  Commands extends CommandSchemas,
  View extends Schema,
  Event,
  Answers = Record<string, unknown>,
  Own = unknown,
> {
  readonly #simulation: Simulation<World>;
  readonly #view: View;
  readonly #bots = new Map<string, Bot<View, Commands>>();
  readonly #seed: number;
  #queue: Command[] = [];

  constructor(
    readonly game: Game,
    { seed = 1, state, ...setup }: RunSetup<World>,
  ) {
    this.#seed = seed;
    const start = () => state ?? (createState(game, { seed, ...setup }) as State<World>);
    this.#simulation = watchRules(state?.world.tick ?? 0, () => new Simulation(game, start()));
    this.#view = new game.view();
  }

  get state(): State<World> {
    return this.#simulation.state;
  }

  get world(): World {
    return this.state.world;
  }

  get cache(): unknown {
    return this.#simulation.cache;
  }

  /** What a client would see now. */
  get view(): View {
    this.#simulation.project(this.#view);
    return this.#view;
  }

  /** What that character's client would have as `session.mine` now. Undefined unless they are present. */
  mine(character: string): Own {
    return mineOf(this.#simulation, character);
  }

  /** Like every command, this takes effect on the next step. */
  join(character: string, name = character): void {
    this.#queue.push(hostCommand.join(character, name));
  }

  leave(character: string): void {
    this.#bots.delete(character);
    this.#queue.push(hostCommand.leave(character));
  }

  pause(paused = true): void {
    this.#queue.push(hostCommand.pause('', paused));
  }

  /** Joins a character that a bot plays: by default, the game's own. */
  addBot(character: string, bot?: Bot<View, Commands>): void {
    const player = bot ?? this.game.bot?.({ character, seed: this.#seed * 31 + this.#bots.size });
    if (!player) throw new Error(`${this.game.id} defines no bot, so pass one to addBot`);
    this.join(character);
    this.#bots.set(character, player as Bot<View, Commands>);
  }

  send<Type extends keyof Commands & string>(
    character: string,
    type: Type,
    input?: z.input<Commands[Type]>,
  ): void {
    const schema = this.game.commands[type];
    if (!schema) throw new Error(`${this.game.id} has no command "${type}"`);
    this.#queue.push([character, type, validate(schema, input, 'bad_request', type)]);
  }

  /** Sends one command, steps once, and returns its answer. */
  request<Type extends keyof Commands & string>(
    character: string,
    type: Type,
    input?: z.input<Commands[Type]>,
  ): Answers[Type & keyof Answers] | Refused {
    this.send(character, type, input);
    const index = this.#queue.length - 1;
    return this.step().answers[index] as Refused;
  }

  /** Runs one tick, with what was sent since the last and whatever the bots do. */
  step(): Frame<Event> {
    this.#playBots();
    const commands = this.#queue;
    this.#queue = [];
    const tick = this.world.tick + 1;
    const answers = watchRules(tick, () => this.#runFrame(commands));
    if (this.world.tick > tick)
      throw new Error(
        `At tick ${tick} the rules add to world.tick. Leave that to the host, which counts it up`,
      );
    const late = commands[answers.findIndex((answer) => answer instanceof Promise)];
    if (late)
      throw new Error(
        `The handler of "${late[1]}" returns a promise, but rules must finish within their tick`,
      );
    const events = this.#simulation.events.splice(0) as Event[];
    const { events: schema } = this.game;
    if (schema) for (const event of events) validate(schema, event, 'internal', 'event');
    return { commands, answers, events };
  }

  /** Runs many ticks and returns their events. */
  run(ticks: number): Event[] {
    return Array.from({ length: ticks }, () => this.step().events).flat();
  }

  /** The world as a `.tide` file. */
  async save(): Promise<Uint8Array> {
    loadCopy(this.game, this.state);
    return seal(this.game, capture(this.game, this.state));
  }

  #runFrame(commands: Command[]): unknown[] {
    try {
      return this.#simulation.runFrame(asJournalled(commands));
    } catch (cause) {
      const hasJoined = (character: string) =>
        this.state.characters.some(({ id }) => id === character) ||
        commands.some(([id, type]) => id === character && type === '@join');
      const [stranger] = commands.find(([id, type]) => type[0] !== '@' && !hasJoined(id)) ?? [];
      if (stranger === undefined) throw cause;
      const hint = `"${stranger}" sent a command without joining. Call join('${stranger}') first`;
      throw new Error(`${messageOf(cause)}. ${hint}`, { cause });
    }
  }

  #playBots(): void {
    if (this.#bots.size === 0) return;
    const view = this.view;
    for (const { id, present } of this.state.characters) {
      const bot = present ? this.#bots.get(id) : undefined;
      for (const [type, input] of bot?.(view, this.mine(id)) ?? []) this.send(id, type, input);
    }
  }
}

export function runGame<
  World extends Ticking,
  Commands extends CommandSchemas,
  View extends Schema,
  O,
  C,
  Event,
  Answers,
  Own extends object,
>(
  game: Game<World, Commands, View, O, C, Event, Answers, Own>,
  setup: RunSetup<World> = {},
): GameRun<World, Commands, View, Event, Answers, Mirrored<Own>> {
  return new GameRun(game as Game, setup);
}
