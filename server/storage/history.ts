import pLimit from 'p-limit';
import { hasCode, TidekeepError } from '../../shared/protocol/errors.ts';
import type { RevisionKind } from '../../shared/protocol/http.ts';
import { limits } from '../../shared/protocol/limits.ts';
import { isId } from './ids.ts';
import { framesPerSecond, makeRecording } from './recording.ts';
import {
  displacedBy,
  headOf,
  isSave,
  lastCheckpoint,
  loadChain,
  planPruning,
  recordingsIn,
  surplusReports,
  unrecordedStart,
} from './retention.ts';
import type { OnDamage, Pruning, Revision, RevisionInfo, Store, StoredWorld } from './store.ts';
import { readTideHeader } from './tide-file.ts';

/**
 * How much play a save must end to make a recording of it. A seek runs the rules from a recording's start, so they are
 * short. A named save can be deleted, and the play after it could then not be recorded, so it seldom begins one.
 */
const secondsToRecord = (kind: RevisionKind) => (kind === 'rollback' ? 0 : kind === 'named' ? 60 : 30);

/** A `.tide` file that has passed the load checks, on its way to being a revision. */
export interface Draft
  extends Pick<
    RevisionInfo,
    'by' | 'undo' | 'played' | 'keepReplayMs' | 'accounts' | 'origin' | 'moment' | 'checkpoint'
  > {
  bytes: Uint8Array;
  kind: RevisionKind;
  position: number;
  name?: string;
  preview?: string;
  packedBytes?: number;
  source?: number;
}

export function toRevision({ bytes, ...draft }: Draft, revision: number, parent?: number): Revision {
  const { tick, tickRate, summary, gameVersion, rulesVersion } = readTideHeader(bytes);
  const facts = { tick, summary, gameVersion, rulesVersion, savedAt: Date.now(), bytes: bytes.length };
  return {
    info: { ...draft, ...facts, ...(tickRate !== undefined && { tickRate }), revision, parent },
    bytes,
  };
}

export const missingWorld = () => new TidekeepError('not_found', 'There is no such world');

export async function requireWorld(store: Store, id: string): Promise<StoredWorld> {
  const world = isId(id) ? await store.getWorld(id) : undefined;
  if (!world) throw missingWorld();
  return world;
}

/** A world's history as people know it, oldest first. */
export const listSaves = async (store: Store, id: string, onDamage?: OnDamage): Promise<RevisionInfo[]> =>
  (await store.listRevisions(id, onDamage)).filter(isSave);

export async function requireRevision(store: Store, id: string, revision: number): Promise<Revision> {
  const info = (await listSaves(store, id)).find((each) => each.revision === revision);
  const bytes = info && (await store.readRevision(id, revision));
  if (!info || !bytes) throw new TidekeepError('not_found', `The world has no revision ${revision}`);
  return { info, bytes };
}

export async function deleteRevision(store: Store, id: string, revision: number): Promise<void> {
  await requireRevision(store, id, revision);
  if (loadChain(await store.listRevisions(id)).some((info) => info.revision === revision)) {
    throw new TidekeepError(
      'conflict',
      'The world resumes from this save. It can go once there are two newer',
    );
  }
  await store.prune(id, { revisions: [revision] });
}

/** The revision to which a retry goes back. */
export async function retryRevision(store: Store, id: string): Promise<number> {
  const revisions = await store.listRevisions(id);
  const checkpoint = lastCheckpoint(revisions, headOf(revisions));
  if (!checkpoint)
    throw new TidekeepError(
      'not_found',
      'There is no checkpoint to go back to. Choose a save in the history',
    );
  return checkpoint.revision;
}

export interface Opened<Snapshot> {
  snapshot: Snapshot;
  /** The revision from whose position the journal goes on. */
  base: RevisionInfo;
  /** What was wrong with the head, if this is its fallback. */
  damage?: TidekeepError;
}

/** Opens a world's head or, if that is damaged, its fallback. One that is too new or invalid is refused. */
export async function openNewest<Snapshot>(
  store: Store,
  { record, head, headBytes }: StoredWorld & { headBytes?: Uint8Array },
  open: (bytes: Uint8Array) => Promise<Snapshot>,
): Promise<Opened<Snapshot>> {
  let damage: TidekeepError | undefined;
  const attempt = async (revision: number, base: RevisionInfo) => {
    try {
      const known = revision === head.revision ? headBytes : undefined;
      const bytes = known ?? (await store.readRevision(record.id, revision)) ?? new Uint8Array();
      return { snapshot: await open(bytes), base, damage };
    } catch (error) {
      if (!hasCode(error, 'save_empty', 'save_cut', 'save_damaged', 'save_foreign')) throw error;
      damage ??= error;
      return undefined;
    }
  };
  const opened = await attempt(head.revision, head);
  if (opened) return opened;
  const revisions = (await store.listRevisions(record.id)).filter((info) => info.revision <= head.revision);
  let base = head;
  for (const info of loadChain(revisions).slice(1)) {
    // A rollback's source stands in for it at its own position; a parent needs the journal between them.
    if (info.revision === head.parent) base = info;
    const fallback = await attempt(info.revision, base);
    if (fallback) return fallback;
  }
  throw new TidekeepError('save_damaged', `${damage?.message}, and no earlier save can stand in for it`);
}

/** Adds revisions to a world that the caller owns, one at a time, and prunes behind them. */
export class HistoryWriter {
  readonly #oneAtATime = pLimit(1);
  #lastTried = 0;

  constructor(
    private readonly store: Store,
    private readonly worldId: string,
    private readonly fence: string,
    /** The newest revision known to be sound. */
    public base: RevisionInfo,
    /** While this holds, the history takes no named save, and any other takes the place of an older one. */
    private readonly isStoreNearlyFull = async () => false,
  ) {}

  /** Resolves once the revision is on disk. Rejects with `moving` if the world has another owner now. */
  add(draft: () => Draft | Promise<Draft>, { prune = true } = {}): Promise<RevisionInfo> {
    return this.#oneAtATime(async () => this.#put(await draft(), prune));
  }

  async settled(): Promise<void> {
    await this.#oneAtATime(() => {});
  }

  async #put(draft: Draft, prune: boolean): Promise<RevisionInfo> {
    const { store, worldId } = this;
    const revisions = await store.listRevisions(worldId);
    const named = revisions.filter(({ kind }) => kind === 'named').length;
    if (draft.kind === 'named' && named >= limits.namedSavesPerWorld) {
      throw new TidekeepError(
        'quota',
        `A world holds ${limits.namedSavesPerWorld} named saves. Delete one first`,
      );
    }
    if (draft.kind === 'named' && (await this.isStoreNearlyFull())) {
      throw new TidekeepError('store_full', 'The server has no space for named saves. Play is still saved');
    }
    const unrecordedFrom = draft.kind === 'kept' ? undefined : await this.#record(revisions, draft);
    const followsBase = draft.source === undefined && draft.kind !== 'kept';
    const revision = toRevision(
      draft,
      this.#nextNumber(revisions),
      followsBase ? this.base.revision : undefined,
    );
    if (unrecordedFrom !== undefined) revision.info.unrecordedFrom = unrecordedFrom;
    if (draft.kind !== 'checkpoint' && !draft.moment) {
      const from = revisions.find((info) => info.revision === draft.source) ?? this.base;
      // A line of play whose checkpoint is gone starts here, as after a rollback to a very old save.
      revision.info.checkpoint = (lastCheckpoint(revisions, from) ?? revision.info).revision;
    }
    const pruning = prune ? await this.#pruningAfter([...revisions, revision.info]) : undefined;
    if ((await store.putRevision(worldId, this.fence, revision, pruning)) !== 'stored') {
      throw new TidekeepError('moving', 'The world has moved to another room');
    }
    if (draft.kind !== 'kept') this.base = revision.info;
    return revision.info;
  }

  /** A failed write may still land, so its number is not used again. */
  #nextNumber(revisions: readonly RevisionInfo[]): number {
    this.#lastTried = Math.max(this.#lastTried, revisions.at(-1)?.revision ?? 0) + 1;
    return this.#lastTried;
  }

  /**
   * Records the play that led to a new save, and adds the recording to `revisions`. If there is too little yet, it
   * returns the revision at which that play began.
   */
  async #record(revisions: RevisionInfo[], draft: Draft): Promise<number | undefined> {
    if (!draft.keepReplayMs) return undefined;
    const start = unrecordedStart(revisions, this.base);
    const { tick, tickRate, gameVersion, rulesVersion } = readTideHeader(draft.bytes);
    const isSameRules = gameVersion === start.gameVersion && rulesVersion === start.rulesVersion;
    const follows = isSameRules && draft.source === undefined;
    const end = follows ? { position: draft.position, tick } : this.base;
    const leastFrames = secondsToRecord(draft.kind) * framesPerSecond(tickRate);
    if (follows && end.position - start.position < leastFrames) return start.revision;
    if (end.position === start.position) return undefined;
    // Only the replay suffers from a recording that fails, so the save goes ahead if there is a store to take it.
    await this.#putRecording(revisions, start, end).catch((error) => {
      if (hasCode(error, 'store_unavailable')) throw error;
    });
    return undefined;
  }

  async #putRecording(
    revisions: RevisionInfo[],
    start: RevisionInfo,
    end: Pick<RevisionInfo, 'position' | 'tick'>,
  ): Promise<void> {
    const { store, worldId } = this;
    const [isFull, bytes, journal] = await Promise.all([
      this.isStoreNearlyFull(),
      store.readRevision(worldId, start.revision),
      store.readJournal(worldId, start.position),
    ]);
    if (isFull) {
      // Saves need the space more, so a world in play gives a recording back in place of adding one.
      const [oldest] = recordingsIn(revisions);
      if (oldest) await store.prune(worldId, { revisions: [oldest.revision] });
      return;
    }
    if (!bytes || !journal || journal.trimmedTo > start.position) return;
    const recording = await makeRecording(
      { info: start, bytes },
      end,
      journal.chunks,
      this.#nextNumber(revisions),
    );
    if ((await store.putRevision(worldId, this.fence, recording)) === 'stored')
      revisions.push(recording.info);
  }

  async #pruningAfter(all: readonly RevisionInfo[]): Promise<Pruning> {
    // What is set aside says that all is not well, so nothing goes then but older reports.
    const plan = all.at(-1)?.kind === 'kept' ? { revisions: surplusReports(all) } : planPruning(all);
    const dropsSave = all.some((info) => isSave(info) && plan.revisions.includes(info.revision));
    const displaced = dropsSave ? undefined : displacedBy(all);
    const mustGo = displaced && (await this.isStoreNearlyFull().catch(() => false));
    return mustGo ? { ...plan, revisions: [...plan.revisions, displaced.revision] } : plan;
  }
}
