import type { Schema } from '@colyseus/schema';
import type { z } from 'zod';
import { messageOf } from '../../shared/protocol/errors.ts';
import type { Effect } from '../core/effects.ts';
import { DELETION, dueAlarms } from '../define-game/alarms.ts';
import type { Bot, CommandSchemas, Game, Refused, Ticking } from '../define-game/define-game.ts';
import type { Mirrored } from '../define-game/mirror.ts';
import { loadCopy } from '../define-game/plain-data.ts';
import { claimOf, type Role } from '../define-game/seating.ts';
import { serverCommand } from '../define-game/server-command.ts';
import { type Emitted, eventsFor, hostCommand, Simulation, type State } from '../define-game/simulation.ts';
import { capture, createState, seal } from '../define-game/snapshot.ts';
import { mineOf } from '../define-game/view/mine.ts';
import { viewReader } from '../define-game/view/view-reader.ts';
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
  /** All of them, whoever they are for. */
  events: Event[];
}

/** A world played without sockets or a store, on a clock that moves only with its ticks and `advance`. */
export class GameRun<
  World extends Ticking,
  Commands extends CommandSchemas,
  View extends Schema,
  Event,
  Answers = Record<string, unknown>,
  Own = unknown,
> {
  readonly #simulation: Simulation<World>;
  #readView: (() => View) | undefined;
  readonly #bots = new Map<string, Bot<View, Commands>>();
  readonly #seed: number;
  #queue: Command[] = [];
  #emitted: Emitted[] = [];
  #now: number;
  /** Every effect that the rules have asked for, in order. None is run. */
  readonly effects: Effect[] = [];

  constructor(
    readonly game: Game,
    { seed = 1, state, ...setup }: RunSetup<World>,
  ) {
    this.#seed = seed;
    const start = () => state ?? (createState(game, { seed, ...setup }) as State<World>);
    this.#simulation = watchRules(state?.world.tick ?? 0, () => new Simulation(game, start()));
    let seeds = 0;
    this.#simulation.outside.newSeed = () => `${seed} ${seeds++}`;
    // A loaded run goes on from when its last alarm was set.
    this.#now = Math.max(0, ...(this.state.alarms ?? []).map(({ at, afterMs }) => at - afterMs));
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
    this.#readView ??= viewReader(this.#simulation);
    return this.#readView();
  }

  /** What that character's client would have as `session.mine` now. Undefined unless they are present. */
  mine(character: string): Own {
    return mineOf(this.#simulation, character);
  }

  /** How many milliseconds each waiting alarm has left, by its name. */
  get alarms(): Record<string, number> {
    const waiting = (this.state.alarms ?? []).filter(({ name }) => name !== DELETION);
    return Object.fromEntries(waiting.map(({ name, at }) => [name, at - Math.round(this.#now)]));
  }

  /** What the last step learnt from outside the world, which a copy of the run must be told too. */
  get facts(): Command[] {
    return this.#simulation.outside.facts;
  }

  /** The events of the last `step`, `run` or `advance` that this character's player got, or with none, a spectator. */
  eventsFor(character?: string): Event[] {
    return eventsFor(this.#emitted, character) as Event[];
  }

  /** Like every command, this takes effect on the next step. */
  join(character: string, name = character, account = name, role: Role = 'friend'): void {
    this.#simulation.outside.accounts.set(character, account);
    const freed = this.state.seating?.freed?.[character] ?? 0;
    this.#queue.push(hostCommand.join(character, name, claimOf(freed, false, role)));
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
    this.#enqueue([character, type, validate(schema, input, 'bad_request', type)]);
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

  /** Sends one of the game's `serverCommands`, steps once, and returns its answer. */
  fromServer(type: string, input?: unknown): unknown {
    const index = this.#enqueue(serverCommand(this.game, type, input));
    return this.step().answers[index];
  }

  /**
   * Moves the wall clock on without ticking the time between, as for a world that is paused or has no ticks.
   * It steps once for what was sent, and once at the time of each alarm. Returns the events.
   */
  advance(ms: number): Event[] {
    const end = this.#now + ms;
    const emitted: Emitted[] = [];
    let stepsAtOnce = 0;
    for (;;) {
      const wait = this.#queue.length > 0 ? 0 : Math.max(0, Math.min(...Object.values(this.alarms)));
      if (this.#now + wait > end) break;
      stepsAtOnce = wait > 0 ? 0 : stepsAtOnce + 1;
      if (stepsAtOnce > 1000) throw new Error('An alarm sets itself again for 0 ms without end');
      this.#now += wait;
      this.#step();
      emitted.push(...this.#emitted);
    }
    this.#now = end;
    this.#emitted = emitted;
    return emitted.map(({ event }) => event as Event);
  }

  /** Runs one tick, with what was sent since the last and whatever the bots do. */
  step(): Frame<Event> {
    if (this.game.tickRate > 0) this.#now += 1000 / this.game.tickRate;
    return this.#step();
  }

  #step(): Frame<Event> {
    this.#playBots();
    this.#simulation.outside.now = Math.round(this.#now);
    this.#queueDueAlarms();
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
    this.effects.push(...this.#simulation.effects.map(({ effect }) => effect));
    this.#emitted = this.#simulation.takeEvents();
    const events = this.#emitted.map(({ event }) => event as Event);
    const { events: schema } = this.game;
    if (schema) for (const event of events) validate(schema, event, 'internal', 'event');
    return { commands, answers, events };
  }

  /** Runs many ticks and returns their events. */
  run(ticks: number): Event[] {
    this.#emitted = Array.from({ length: ticks }, () => {
      this.step();
      return this.#emitted;
    }).flat();
    return this.#emitted.map(({ event }) => event as Event);
  }

  /** The world as a `.tide` file. */
  async save(): Promise<Uint8Array> {
    loadCopy(this.game, this.state);
    return seal(this.game, capture(this.game, this.state));
  }

  /** As on a server, a command comes after the alarms that were due when it was sent. Returns its index. */
  #enqueue(command: Command): number {
    this.#queueDueAlarms();
    return this.#queue.push(command) - 1;
  }

  #queueDueAlarms(): void {
    for (const { name } of dueAlarms(this.state, Math.round(this.#now))) {
      const isQueued = this.#queue.some(([, type, input]) => type === '@alarm' && input === name);
      if (name !== DELETION && !isQueued) this.#queue.push(hostCommand.alarm(name));
    }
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
