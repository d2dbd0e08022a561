import { isDeepStrictEqual } from 'node:util';
import type { Character } from '../../shared/protocol/room.ts';
import { checkEffect, type Effect } from '../core/effects.ts';
import type { Command } from '../storage/journal.ts';
import { landmark } from '../storage/recording.ts';
import { wellFormedCopy } from '../storage/well-formed.ts';
import { keepEndedMsOf } from './access-options.ts';
import { type Alarm, clearAlarm, DELETION, setAlarm } from './alarms.ts';
import { type CommandContext, type Game, Refused, type Ticking } from './define-game.ts';
import { Outside } from './outside.ts';
import {
  isPaused,
  makesTimeRun,
  refuseCommand,
  refuseJoin,
  type SeatClaim,
  type Seating,
  seatingContext,
} from './seating.ts';

/** All that a snapshot holds: the game's world, and the little that the host keeps beside it. */
export interface State<World extends Ticking = Ticking> {
  world: World;
  characters: Character[];
  paused: boolean;
  /** Whose pauses hold. It is left out unless one of them is a character's. */
  pausedBy?: string[];
  seating?: Seating;
  /** The soonest first. It is left out while there are none. */
  alarms?: Alarm[];
}

/** Stands in `pausedBy` for a pause that no character made, such as the one in which an import opens. */
export const NOBODY = '';

const pausesOf = ({ paused, pausedBy = [NOBODY] }: State): string[] => (paused ? pausedBy : []);

export const pausingCharacters = (state: State): string[] => pausesOf(state).filter((id) => id !== NOBODY);

/** Commands of the host's own. No game's command can begin with `@`. */
export const hostCommand = {
  join: (character: string, name: string, claim?: SeatClaim): Command => [
    character,
    '@join',
    claim ? [name, claim] : name,
  ],
  leave: (character: string): Command => [character, '@leave', null],
  /** Makes a pause that belongs to nobody, or ends every pause. */
  pause: (character: string, paused: boolean): Command => [character, '@pause', paused],
  /** Makes or ends this character's own pause. */
  ownPause: (character: string, paused: boolean): Command => [character, '@ownPause', paused],
  alarm: (name: string): Command => ['', '@alarm', name],
  /** Starts each waiting alarm again, with all the time that it was set for. */
  restartAlarms: (): Command => ['', '@restartAlarms', null],
  server: (type: string, input: unknown): Command => ['', '@server', [type, input]],
};

/** An arrow function returns its last value, so only a whole world that differs from the real one is a mistake. */
function refuseNewWorld(rule: string, world: Ticking, returned: unknown): void {
  if (typeof returned !== 'object' || returned === null || returned === world) return;
  const isWorld = 'tick' in returned && Object.keys(world).every((key) => key in returned);
  if (!isWorld || isDeepStrictEqual(returned, world)) return;
  throw new Error(
    `At tick ${world.tick}, ${rule} returns a new world, which would be lost. Change the world that it is given, and return nothing`,
  );
}

/** An answer leaves only after later commands and ticks, which must not change it. The test kit reports a promise. */
function keepAnswer(answer: unknown): unknown {
  if (answer instanceof Refused) return new Refused(answer.code, wellFormedCopy(answer.message) as string);
  return answer instanceof Promise ? answer : wellFormedCopy(answer);
}

export interface Emitted {
  event: unknown;
  /** The characters that it is for. Without this, it is for everyone. */
  to?: string[];
}

/** What this character's player is told, or with none, a spectator. */
export const eventsFor = (emitted: readonly Emitted[], character?: string): unknown[] =>
  emitted.filter(({ to }) => !to || to.includes(character as string)).map(({ event }) => event);

/** An address that is missing by mistake must not turn a secret into a broadcast. */
function addresseesOf(options: { to: string | readonly string[] } | undefined): string[] | undefined {
  if (options === undefined) return undefined;
  const to = [options?.to].flat();
  if (to.every((character) => typeof character === 'string')) return to;
  throw new Error(
    `An event's \`to\` must be a character's id, or a list of them, as in emit(event, { to }), but is ${options?.to}`,
  );
}

const STATE = Symbol('state');

function readPaused(this: { [STATE]: State }): boolean {
  return isPaused(this[STATE]);
}

/**
 * Every world's context gets the same getter. With one of its own, or made by a literal that begins with a spread, each
 * would have its own layout, and rules would have to look up `cache` by name at every use.
 */
const withPaused = <Context>(state: State, context: Omit<Context, 'paused'>) =>
  Object.defineProperties(context, {
    [STATE]: { value: state },
    paused: { get: readPaused, enumerable: true },
  }) as Context;

/** Runs a game's rules on one world. Live play, replay and the test kit all go through here. */
export class Simulation<World extends Ticking = Ticking> {
  /** The name of the checkpoint that the last frame asked for. */
  checkpoint: string | undefined;
  /** The effects that the last frame asked for. One that an alarm asked for has that alarm as its cause. */
  effects: { effect: Effect; cause?: string }[] = [];
  /** Rises with each join, leave, pause and resume, and with each change of the seating. */
  rosterVersion = 0;
  readonly outside = new Outside();
  #emitted: Emitted[] = [];
  /** An alarm that is set again in the frame in which it is due waits for its new time. */
  readonly #alarmsJustSet = new Set<string>();
  #runningAlarm: Alarm | undefined;
  readonly #context: { -readonly [Key in keyof CommandContext<unknown>]: CommandContext<unknown>[Key] };

  constructor(
    readonly game: Game,
    readonly state: State<World>,
  ) {
    this.#context = withPaused<CommandContext<unknown>>(state, {
      cache: game.cache?.(state.world),
      character: '',
      // `events.forEach(emit)` passes an index and the list too, which are no address.
      emit: (event, options, list?: unknown) =>
        void this.#emitted.push({
          event: wellFormedCopy(event),
          to: list ? undefined : addresseesOf(options),
        }),
      checkpoint: (name) => {
        this.checkpoint = wellFormedCopy(name) as string;
        this.outside.mark(state.world.tick, name, 'checkpoint');
      },
      mark: (name, kind = 'event') => this.outside.mark(state.world.tick, name, kind),
      setAlarm: (name, afterMs) => this.#setAlarm(this.#requireAlarm(name), afterMs),
      clearAlarm: (name) => clearAlarm(state, this.#requireAlarm(name)),
      effect: (name, payload) => this.#effect(name, payload),
      secretRandom: () => this.outside.readRandom(),
      accountOf: (character) => this.outside.readAccount(character),
      ...seatingContext(
        state,
        () => this.rosterVersion++,
        () => this.outside.readTime(),
      ),
    });
  }

  get cache(): unknown {
    return this.#context.cache;
  }

  get ticking(): boolean {
    const { paused, characters } = this.state;
    return this.game.tickRate > 0 && !paused && !this.#hasEnded && characters.some(makesTimeRun);
  }

  get #hasEnded(): boolean {
    return this.state.seating?.ended === true;
  }

  /**
   * One journal position: the commands, then a tick if the world is ticking. Returns the wanted answers, with a place
   * for each command that ran. Once `isOutOfTime`, no further one does.
   */
  runFrame(
    commands: readonly Command[],
    wantsAnswer = (_index: number) => true,
    isOutOfTime = () => false,
  ): unknown[] {
    this.checkpoint = undefined;
    if (this.effects.length > 0) this.effects = [];
    this.outside.beginFrame();
    const tickBefore = this.state.world.tick;
    if (this.#alarmsJustSet.size > 0) this.#alarmsJustSet.clear();
    const answers: unknown[] = [];
    while (answers.length < commands.length && !(answers.length > 0 && isOutOfTime())) {
      const answer = this.#run(commands[answers.length] as Command);
      answers.push(wantsAnswer(answers.length) ? keepAnswer(answer) : undefined);
    }
    const { state } = this;
    if (this.ticking) {
      state.world.tick++;
      refuseNewWorld('step', state.world, this.game.step(state.world, this.#context));
    }
    if (this.#hasEnded) this.#awaitDeletion();
    if (state.world.tick < tickBefore)
      this.outside.facts.push(landmark.restart(tickBefore, state.world.tick));
    return answers;
  }

  /** Copies of what the rules have emitted since the last call. */
  takeEvents(): Emitted[] {
    return this.#emitted.splice(0);
  }

  project(view: unknown): void {
    this.game.project(this.state.world, view, this.#context.cache);
  }

  #requireAlarm(name: string): string {
    if (Object.hasOwn(this.game.alarms, name)) return name;
    throw new Error(`There is no alarm "${name}". Add it to the \`alarms\` of ${this.game.id}`);
  }

  #setAlarm(name: string, afterMs: number, firstAt?: number): void {
    this.#alarmsJustSet.add(name);
    setAlarm(this.state, name, afterMs, this.outside.readTime(), firstAt);
  }

  #runAlarm(name: string): void {
    const { game, state } = this;
    const alarm = state.alarms?.find((each) => each.name === name);
    if (!alarm || this.#alarmsJustSet.has(name) || this.#hasEnded) return;
    clearAlarm(state, name);
    // A save may hold an alarm that the game has since dropped.
    if (!Object.hasOwn(game.alarms, name)) return;
    this.#runningAlarm = alarm;
    refuseNewWorld(`the alarm ${name}`, state.world, game.alarms[name]?.(state.world, this.#context));
    this.#runningAlarm = undefined;
  }

  #awaitDeletion(): void {
    const deletion = this.state.alarms?.find(({ name }) => name === DELETION);
    this.state.alarms = deletion && [deletion];
    if (!deletion) this.#setAlarm(DELETION, keepEndedMsOf(this.game));
  }

  #effect(name: string, payload: unknown): void {
    const effect = checkEffect(name, payload, this.effects.length);
    const alarm = this.#runningAlarm;
    if (!alarm) return void this.effects.push({ effect });
    const from = JSON.stringify([alarm.name, alarm.firstAt ?? alarm.at, effect]);
    const repeats = this.effects.filter(({ cause }) => cause?.startsWith(from)).length;
    this.effects.push({ effect, cause: from + repeats });
  }

  #setPauses(pauses: string[]): void {
    const { state } = this;
    this.rosterVersion++;
    state.paused = pauses.length > 0;
    if (pauses.some((by) => by !== NOBODY)) state.pausedBy = [...new Set(pauses)];
    else delete state.pausedBy;
  }

  #join(id: string, name: string, claim?: SeatClaim): Refused | undefined {
    const { game, state } = this;
    const refusal = refuseJoin(state, id, claim);
    if (refusal) return refusal;
    // Reading journals it, which tells a replay whose secrets this character's are.
    this.outside.readAccount(id);
    this.rosterVersion++;
    const known = state.characters.find((character) => character.id === id);
    const role = claim?.role ?? 'friend';
    const character: Character = { id, name, present: true, ...(role === 'visitor' && { visitor: true }) };
    if (known) state.characters[state.characters.indexOf(known)] = character;
    else state.characters.push(character);
    // What was meant for the seat's last player must not reach its next.
    if (!known && state.seating?.freed?.[id])
      for (const emitted of this.#emitted) emitted.to &&= emitted.to.filter((each) => each !== id);
    if (!this.#hasEnded)
      refuseNewWorld('join', state.world, game.join(state.world, { id, name }, this.#context, role));
    return undefined;
  }

  #leave(id: string): void {
    const { game, state } = this;
    const leaver = state.characters.find((character) => character.id === id);
    if (!leaver?.present) return;
    this.rosterVersion++;
    leaver.present = false;
    if (!this.#hasEnded) refuseNewWorld('leave', state.world, game.leave?.(state.world, id, this.#context));
  }

  #run([id, type, input]: Command): unknown {
    const { game, state } = this;
    const context = this.#context;
    switch (type) {
      case '@join':
        return typeof input === 'string'
          ? this.#join(id, input)
          : this.#join(id, ...(input as [string, SeatClaim]));
      case '@leave':
        return this.#leave(id);
      case '@pause':
        return refuseCommand(state, id) ?? this.#setPauses(input ? [...pausesOf(state), NOBODY] : []);
      case '@ownPause': {
        const pauses = input ? [...pausesOf(state), id] : pausesOf(state).filter((by) => by !== id);
        return refuseCommand(state, id) ?? this.#setPauses(pauses);
      }
      case '@time':
      case '@seed':
      case '@account':
        return this.outside.recall([id, type, input]);
      case '@mark':
      case '@restart':
        return;
      case '@alarm':
        return this.#runAlarm(input as string);
      case '@restartAlarms':
        for (const { name, afterMs, at, firstAt = at } of state.alarms ?? [])
          this.#setAlarm(name, afterMs, firstAt);
        return;
      case '@server': {
        const [name, given] = input as [string, unknown];
        return refuseCommand(state, id) ?? game.serverHandlers[name]?.(state.world, given, context);
      }
      default:
        context.character = id;
        return refuseCommand(state, id) ?? game.handlers[type]?.(state.world, input, context);
    }
  }
}
