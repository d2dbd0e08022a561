// A recording is a stretch of past play: the snapshot at its start, and the journal up to its end. It is stored as a
// revision that is never the head, so the journal itself stays short and a load reads none of it.
import { promisify } from 'node:util';
import { brotliCompress, brotliDecompress, constants } from 'node:zlib';
import { TidekeepError } from '../../shared/protocol/errors.ts';
import type { Mark } from '../../shared/protocol/http.ts';
import { TICKS_PER_SECOND } from '../../shared/protocol/time.ts';
import {
  type Command,
  decodeChunk,
  encodeChunk,
  type JournalEntry,
  joinChunks,
  splitChunks,
} from './journal.ts';
import type { RecordingInfo } from './records.ts';
import type { JournalChunk, Revision, RevisionInfo } from './store.ts';

/** Of marks, and of restarts of the tick, a stretch lists the last so many. */
const LANDMARKS_PER_STRETCH = 16;

const compress = promisify(brotliCompress);
const decompress = promisify(brotliDecompress);

/** What a frame journals so that a timeline can be drawn without running any rule. A replay passes over them. */
export const landmark = {
  mark: (tick: number, name: string, kind: string): Command => ['', '@mark', [tick, name, kind]],
  /** The rules set the tick back. */
  restart: (fromTick: number, toTick: number): Command => ['', '@restart', [fromTick, toTick]],
};

/** A move in a game of turns counts as a second of play. */
export const framesPerSecond = (tickRate = TICKS_PER_SECOND): number => Math.max(1, tickRate);

export function landmarksIn(entries: readonly JournalEntry[]): Pick<RecordingInfo, 'marks' | 'restarts'> {
  const marks: Mark[] = [];
  const restarts: RecordingInfo['restarts'] = [];
  for (const [position, commands] of entries) {
    for (const [, type, input] of commands) {
      if (type === '@mark') {
        const [tick, name, kind] = input as [number, string, string];
        marks.push({ position, tick, name, kind });
      } else if (type === '@restart') restarts.push([position, ...(input as [number, number])]);
    }
  }
  return { marks: marks.slice(-LANDMARKS_PER_STRETCH), restarts: restarts.slice(-LANDMARKS_PER_STRETCH) };
}

/** The play from one save to a later one. Most stretches have no landmark, and their journal is not decoded. */
export async function makeRecording(
  start: Revision,
  end: Pick<RevisionInfo, 'position' | 'tick'>,
  journal: readonly JournalChunk[],
  revision: number,
): Promise<Revision> {
  const chunks = journal.filter(({ to }) => to <= end.position);
  const joined = joinChunks(chunks);
  const marked =
    joined.includes('@mark') || joined.includes('@restart')
      ? chunks.flatMap((chunk) => decodeChunk<JournalEntry>(chunk))
      : [];
  const compressed = await compress(joined, { params: { [constants.BROTLI_PARAM_QUALITY]: 4 } });
  const { position, tick, tickRate, gameVersion, rulesVersion, origin, accounts } = start.info;
  const bytes = encodeChunk([[position, start.bytes, compressed, accounts ?? {}]]);
  return {
    bytes,
    info: {
      revision,
      kind: 'kept',
      position,
      tick,
      tickRate,
      gameVersion,
      rulesVersion,
      origin,
      checkpoint: start.info.kind === 'checkpoint' ? start.info.revision : start.info.checkpoint,
      savedAt: Date.now(),
      bytes: bytes.length,
      summary: {},
      recording: { to: end.position, toTick: end.tick, ...landmarksIn(marked) },
    },
  };
}

export interface Recorded {
  /** A `.tide` file. */
  snapshot: Uint8Array;
  /** Whose each character was in that snapshot. */
  accounts: Record<string, string>;
  entries: JournalEntry[];
}

export async function openRecording({ info, bytes }: Revision): Promise<Recorded> {
  type Packed = [position: number, Uint8Array, Uint8Array, Recorded['accounts']];
  const [packed] = decodeChunk<Packed>({ to: info.position, bytes });
  if (!packed) throw new TidekeepError('save_damaged', `Revision ${info.revision} is not a recording`);
  const [, snapshot, compressed, accounts] = packed;
  return { snapshot, accounts, entries: splitChunks(await decompress(compressed)) };
}
