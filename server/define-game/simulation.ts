import { isDeepStrictEqual } from 'node:util';
import type { Character } from '../../shared/protocol/room.ts';
import type { Command } from '../storage/journal.ts';
import { wellFormedCopy } from '../storage/well-formed.ts';
import { type CommandContext, type Game, Refused, type Ticking } from './define-game.ts';

/** All that a snapshot holds: the game's world, and the little that the host keeps beside it. */
export interface State<World extends Ticking = Ticking> {
  world: World;
  characters: Character[];
  paused: boolean;
  /** Whose pauses hold. It is left out unless one of them is a character's. */
  pausedBy?: string[];
}

/** Stands in `pausedBy` for a pause that no character made, such as the one in which an import opens. */
export const NOBODY = '';

const pausesOf = ({ paused, pausedBy = [NOBODY] }: State): string[] => (paused ? pausedBy : []);

export const pausingCharacters = (state: State): string[] => pausesOf(state).filter((id) => id !== NOBODY);

/** Commands of the host's own. No game's command can begin with `@`. */
export const hostCommand = {
  join: (character: string, name: string): Command => [character, '@join', name],
  leave: (character: string): Command => [character, '@leave', null],
  /** Makes a pause that belongs to nobody, or ends every pause. */
  pause: (character: string, paused: boolean): Command => [character, '@pause', paused],
  /** Makes or ends this character's own pause. */
  ownPause: (character: string, paused: boolean): Command => [character, '@ownPause', paused],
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

/** Runs a game's rules on one world. Live play, replay and the test kit all go through here. */
export class Simulation<World extends Ticking = Ticking> {
  /** Copies of what the rules emitted since the caller last emptied it. */
  events: unknown[] = [];
  /** The name of the checkpoint that the last frame asked for. */
  checkpoint: string | undefined;
  /** Rises with each join, leave, pause and resume. */
  rosterVersion = 0;
  readonly #context: { -readonly [Key in keyof CommandContext<unknown>]: CommandContext<unknown>[Key] };

  constructor(
    readonly game: Game,
    readonly state: State<World>,
  ) {
    this.#context = {
      cache: game.cache?.(state.world),
      paused: state.paused,
      character: '',
      emit: (event) => void this.events.push(wellFormedCopy(event)),
      checkpoint: (name) => {
        this.checkpoint = wellFormedCopy(name) as string;
      },
    };
  }

  get cache(): unknown {
    return this.#context.cache;
  }

  get ticking(): boolean {
    return !this.state.paused && this.state.characters.some((character) => character.present);
  }

  /** One journal position: the commands, then a tick if the world is ticking. Returns the wanted answers. */
  runFrame(commands: readonly Command[], wantsAnswer = (_index: number) => true): unknown[] {
    this.checkpoint = undefined;
    const answers = commands.map((command, index) => {
      const answer = this.#run(command);
      return wantsAnswer(index) ? keepAnswer(answer) : undefined;
    });
    if (this.ticking) {
      const { world } = this.state;
      world.tick++;
      refuseNewWorld('step', world, this.game.step(world, this.#context));
    }
    return answers;
  }

  project(view: unknown): void {
    this.game.project(this.state.world, view, this.#context.cache);
  }

  #setPauses(pauses: string[]): void {
    const { state } = this;
    state.paused = this.#context.paused = pauses.length > 0;
    if (pauses.some((by) => by !== NOBODY)) state.pausedBy = [...new Set(pauses)];
    else delete state.pausedBy;
  }

  #run([id, type, input]: Command): unknown {
    const { game, state } = this;
    const context = this.#context;
    if (type[0] === '@') this.rosterVersion++;
    switch (type) {
      case '@join': {
        const arrival = { id, name: input as string, present: true };
        const known = state.characters.find((character) => character.id === id);
        if (known) Object.assign(known, arrival);
        else state.characters.push(arrival);
        return refuseNewWorld(
          'join',
          state.world,
          game.join(state.world, { id, name: arrival.name }, context),
        );
      }
      case '@leave': {
        const leaver = state.characters.find((character) => character.id === id);
        if (!leaver?.present) return;
        leaver.present = false;
        return refuseNewWorld('leave', state.world, game.leave?.(state.world, id, context));
      }
      case '@pause':
        return this.#setPauses(input ? [...pausesOf(state), NOBODY] : []);
      case '@ownPause':
        return this.#setPauses(input ? [...pausesOf(state), id] : pausesOf(state).filter((by) => by !== id));
      default:
        context.character = id;
        return game.handlers[type]?.(state.world, input, context);
    }
  }
}
