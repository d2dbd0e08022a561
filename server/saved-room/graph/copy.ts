import { type ChangeTree, refIdOf, treeOf, valuesOf } from '../../colyseus/schema.ts';
import type { Loose } from './graph.ts';
import type { Layout } from './layouts.ts';

/** One object as it was last journalled. */
export class Copy {
  /** Until its row is first written, -1. */
  shape = -1;
  /** Its values themselves rather than their cells, so that comparing them looks nothing up. */
  values: unknown[] = [];
  /** A record's keys, less those that a schema syncs. Absent when its values are pairs. */
  keys: readonly string[] | undefined = undefined;
  /** The bits of the values whose change alone can wait. */
  deferred = 0;
  refId: number | undefined = undefined;
  reshapes = 0;
  /** The copies of the objects among its values. Worked out when it is needed. */
  children: Copy[] | undefined = undefined;
  /** The last pass in which it was looked at. */
  pass = 0;
  /** How many written cells refer to it. */
  references = 0;
  /** Set once one of its cells has left an object out. Its values then no longer say what it refers to. */
  hasLeftOut = false;
  /** Set once nothing refers to it, from when on its row may be another object's. */
  isForgotten = false;
  /** Its place in `PatchedNumbers`, which may have newer values than these, or -1. */
  slot = -1;
  /** For a list of the state: the places that have changed since the last look, or `all` if that is not known. */
  changedPlaces: number[] | 'all' | undefined = undefined;
  /** Set while it has changes that were let wait. */
  isWaiting = false;
  readonly tree: ChangeTree | undefined;
  /** A schema's live values. */
  readonly synced: readonly unknown[] | undefined;

  constructor(
    readonly row: number,
    readonly object: Loose,
    readonly layout: Layout,
    /** What held it when it was last reached, for naming it. */
    public holder: Copy | undefined,
  ) {
    this.tree = treeOf(object);
    this.synced = valuesOf(object);
  }

  /** A pool gives an object a new ref id each time that it is used again, and its row must then be written anew. */
  get hasNewRefId(): boolean {
    return this.tree !== undefined && refIdOf(this.tree) !== this.refId;
  }
}
