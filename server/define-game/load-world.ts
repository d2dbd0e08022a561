import type { Notice } from '../../shared/protocol/room.ts';
import type { Watch } from '../core/watchdog.ts';
import { type HistoryWriter, type Opened, openNewest } from '../storage/history.ts';
import { type JournalSpan, readSpan } from '../storage/journal.ts';
import { keepJournal } from '../storage/kept-journal.ts';
import { refuseTooNew } from '../storage/migrations.ts';
import type { Store, StoredWorld, WholeWorld } from '../storage/store.ts';
import type { Game } from './define-game.ts';
import { hasSameRules, type Replayed, replay } from './replay.ts';
import { Simulation, type State } from './simulation.ts';
import { capture, draftOf, openSnapshot, requireSavable } from './snapshot.ts';

export interface LoadedWorld extends Replayed {
  simulation: Simulation;
  opened: Opened<State>;
  journal: JournalSpan;
  /** The head was written by another version of the game or its rules. */
  upgraded: boolean;
  /** The journal may have led to another world than the one that was played. */
  unfaithful: boolean;
}

/** The world at its latest stored tick. Writes nothing, so it needs no ownership. An owner gives its `watch`. */
export async function loadWorld(
  store: Store,
  game: Game,
  stored: StoredWorld & Partial<WholeWorld>,
  watch?: Watch,
): Promise<LoadedWorld> {
  const { head, record } = stored;
  refuseTooNew(game, head.gameVersion);
  const opened = await openNewest(
    store,
    stored,
    async (bytes) => (await openSnapshot(game, bytes, watch)).state,
  );
  const journal = await readSpan(
    store,
    record.id,
    opened.base.position,
    opened.base === head ? stored.journal : undefined,
  );
  const simulation = new Simulation(game, opened.snapshot);
  const upgraded = !hasSameRules(game, head);
  const replayed = await replay(simulation, journal, !upgraded, watch);
  const unfaithful = replayed.divergedAt !== undefined || (upgraded && journal.to > journal.from);
  return { ...replayed, simulation, opened, journal, upgraded, unfaithful };
}

/** Stores what a new owner must before play goes on, and returns what its players should be told. */
export async function settleLoad(
  store: Store,
  id: string,
  loaded: LoadedWorld,
  history: HistoryWriter,
): Promise<Notice[]> {
  const { simulation, opened, journal, checkpoint } = loaded;
  const { game, state } = simulation;
  if (journal.to > journal.from) requireSavable(game, capture(game, state));
  const notices: Notice[] = [];
  if (opened.damage) {
    notices.push({
      code: 'fell_back',
      message: 'The newest save was damaged, so the world was rebuilt from the one before. Nothing was lost.',
    });
  }
  if (loaded.unfaithful) {
    await keepJournal(store, id, history, 'Journal from other rules');
    notices.push({
      code: 'rules_changed',
      message: "The game's rules changed after a crash, so the last moments may have gone differently.",
    });
  }
  // A journal follows a sound snapshot made by the same rules, and a mismatch is reported once.
  if (notices.length > 0 || loaded.upgraded) {
    await history.add(() => draftOf(game, capture(game, state), { kind: 'automatic', position: journal.to }));
  } else if (checkpoint) {
    const { name, position, captured } = checkpoint;
    await history.add(() => draftOf(game, captured, { kind: 'checkpoint', name, position }));
  }
  return notices;
}
