import { messageOf } from '../../../shared/protocol/errors.ts';
import type { PlaybackNotice } from '../../../shared/protocol/room.ts';
import { canonicalHash } from '../../storage/canonical.ts';
import type { JournalEntry } from '../../storage/journal.ts';
import type { Recorded } from '../../storage/recording.ts';
import type { Game } from '../define-game.ts';
import { stillFits } from '../replay.ts';
import { eventsFor, Simulation } from '../simulation.ts';
import { openSnapshot } from '../snapshot.ts';
import type { Stretch } from './past.ts';

/** A world that is being run through a stretch of its past. It has no lease, so its effects and alarms go nowhere. */
export class Cursor {
  position: number;
  /** Why play cannot go on from here, or may not be as it was. */
  notice: PlaybackNotice | undefined;
  /** What went wrong in the last frame. After a rule has thrown, the world is half changed and must not be shown. */
  trouble: PlaybackNotice | undefined;
  #entries = new Map<number, JournalEntry>();

  private constructor(
    readonly simulation: Simulation,
    public stretch: Stretch,
    private readonly account: string | undefined,
  ) {
    this.position = stretch.start.position;
  }

  static async open(game: Game, stretch: Stretch, recorded: Recorded, account?: string): Promise<Cursor> {
    const simulation = new Simulation(game, (await openSnapshot(game, recorded.snapshot)).state);
    simulation.outside.accounts = new Map(Object.entries(recorded.accounts));
    const cursor = new Cursor(simulation, stretch, account);
    cursor.enter(stretch, recorded);
    return cursor;
  }

  get tick(): number {
    return this.simulation.state.world.tick;
  }

  /** The character that the viewer was playing at this moment. */
  get character(): string | undefined {
    const { state, outside } = this.simulation;
    if (this.account === undefined) return undefined;
    return state.characters.find(({ id, present }) => present && outside.accounts.get(id) === this.account)
      ?.id;
  }

  /** Goes on into a stretch that holds the frames after this moment. */
  enter(stretch: Stretch, { entries }: Recorded): void {
    this.stretch = stretch;
    this.#entries = new Map(entries.map((entry) => [entry[0], entry]));
  }

  /** Runs one frame, and returns the events that the viewer was sent in it. */
  step(): unknown[] {
    const { simulation } = this;
    const [, commands = [], hash] = this.#entries.get(++this.position) ?? [];
    // A developer opens a fault's journal under mended rules, which may have dropped a command.
    const fitting = this.stretch.isFault
      ? commands.filter((each) => stillFits(simulation.game, each))
      : commands;
    try {
      simulation.runFrame(fitting, () => false);
    } catch (error) {
      this.trouble = {
        code: 'rule_failed',
        message: `A rule threw at tick ${this.tick}: ${messageOf(error)}`,
      };
      return [];
    }
    if (hash && hash !== canonicalHash(simulation.state.world)) {
      const message = `By tick ${this.tick}, today's rules lead to another world than the one that was played.`;
      if (this.stretch.isFault) this.notice ??= { code: 'diverged', message };
      else this.trouble = { code: 'diverged', message };
    }
    const emitted = simulation.takeEvents();
    return emitted.length > 0 ? eventsFor(emitted, this.character) : emitted;
  }
}
