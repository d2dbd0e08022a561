// Turns records into what an engine stores.
import type { Head, NewWorld, RecordWrite, RevisionWrite } from '../engine.ts';
import type { Revision, RevisionInfo, WorldContents, WorldRecord } from '../store-types.ts';
import { requireHead } from './layout.ts';
import { indexKeysOf } from './world-index.ts';

export const headAt = ({ revision, position }: RevisionInfo): Head => ({ revision, position });

export const encodeRecord = (record: WorldRecord, oldIndexKeys: string[] = []): RecordWrite => ({
  text: JSON.stringify(record),
  indexKeys: [...new Set(indexKeysOf(record))],
  oldIndexKeys,
});

export const encodeRevision = ({ info, bytes }: Revision): RevisionWrite => ({
  ...headAt(info),
  info: JSON.stringify(info),
  bytes,
});

export const encodeWorld = ({ record, revisions, journal, tasks = [] }: WorldContents): NewWorld => ({
  record: encodeRecord(record),
  revisions: revisions.map(encodeRevision),
  head: headAt(requireHead(revisions)),
  journal,
  tasks,
});
