// Decides which of a room's objects to compare with their copies. Colyseus lists what has changed in a state, so
// there the cost follows the changes. Nothing reports a change to any other object, so those are all compared.
import {
  type ChangeTree,
  changesUnlisted,
  type EncoderRoot,
  replacedIn,
  type StateEncoder,
} from '../../colyseus/schema.ts';
import { watchChanges } from '../../colyseus/watch-changes.ts';
import { Copies, type CopyOptions } from './copies.ts';
import type { Copy } from './copy.ts';
import { Edit } from './edits.ts';
import type { Graph } from './graph.ts';
import { NumberEdits } from './number-edits.ts';

export interface TrackerOptions extends CopyOptions {
  /** Objects that are compared only after `touch`, with all that only they hold. */
  resting?: readonly object[];
}

/** How thorough a look is. Each includes the one before. */
export const Look = { usual: 0, withDeferred: 1, complete: 2 } as const;
export type Look = (typeof Look)[keyof typeof Look];

export class Tracker {
  readonly #copies: Copies;
  readonly #root: Copy;
  readonly #resting: ReadonlySet<object>;
  #encoder: StateEncoder | undefined;
  #stateRoot: EncoderRoot | undefined;
  #reportPending = () => {};
  #touched: Copy[] = [];
  readonly #numbers = new NumberEdits();
  readonly #visitAlone = (copy: Copy) => this.#visit(copy, false);
  /** Those whose only changes are to deferred fields. */
  #waiting: Copy[] = [];
  /** The parts of the state that have unsynced fields, or can otherwise change unlisted. */
  readonly #watched = new Set<Copy>();
  /** Goes up by two for each look. A copy that is to be looked at with all that it holds gets the odd number. */
  #pass = 0;
  #queue: Copy[] = [];
  #isComplete = false;

  constructor(root: object, options: TrackerOptions) {
    this.#resting = new Set(options.resting);
    // An object that was out of the state could change unlisted, so it is looked at in full when it comes back.
    this.#copies = new Copies(
      options,
      (copy, holder) =>
        this.#visit(copy, copy.shape >= 0 && this.#isInState(copy) && this.#isInState(holder)),
      (copy) => this.#watched.delete(copy),
    );
    this.#root = this.#copies.add(root);
  }

  get nextMapIndex(): number {
    return this.#copies.nextMapIndex;
  }

  touch(object: object): void {
    const copy = this.#copies.of(object);
    if (!copy) return;
    this.#touched.push(copy);
    if (copy.layout.kind === 'ArraySchema' && copy.changedPlaces !== 'all') {
      const places = replacedIn(copy.tree as ChangeTree);
      copy.changedPlaces = places ? places.concat(copy.changedPlaces ?? []) : 'all';
    }
  }

  /** Called once the edits of the looks so far have been packed, after which they cannot be read any more. */
  editsPacked(): void {
    this.#numbers.clear();
  }

  /** The edits for all that has changed since the last look. `encoder` is that of the room's state as it is now. */
  look(encoder: StateEncoder | undefined, wanted: Look = Look.usual): unknown[] {
    const look = encoder === this.#encoder ? wanted : this.#follow(encoder);
    this.#pass += 2;
    this.#isComplete = look === Look.complete;
    this.#reportPending();
    this.#visit(this.#root, this.#isComplete);
    this.#copies.patchedNumbers.write(this.#numbers, look === Look.usual, this.#visitAlone);
    const numbers = this.#numbers.take();
    if (numbers) this.#copies.edits.push(Edit.numbers, numbers);
    this.#visitChanged(this.#touched);
    this.#touched = [];
    for (const copy of this.#watched) {
      if (this.#isInState(copy)) this.#visit(copy, false);
      else this.#watched.delete(copy);
    }
    if (look >= Look.withDeferred) {
      for (const copy of this.#waiting) copy.isWaiting = false;
      this.#visitChanged(this.#waiting);
      this.#waiting = [];
    }
    for (const copy of this.#queue) this.#update(copy, look === Look.usual);
    this.#queue = [];
    this.#copies.forgetOrphans();
    return this.#takeEdits();
  }

  /** The edits for one object that holds no other. */
  lookAt(object: object): unknown[] {
    this.#copies.update(this.#copies.of(object) as Copy, false);
    return this.#takeEdits();
  }

  /** The room as it was at the last look. */
  graph(): Graph {
    this.#pass += 2;
    return this.#copies.graph(this.#root, this.#pass);
  }

  /** For a room that has ended. */
  close(): void {
    this.#follow(undefined);
  }

  #takeEdits(): unknown[] {
    const { edits } = this.#copies;
    this.#copies.edits = [];
    return edits;
  }

  /** A room gets a new encoder with each state that it is given. */
  #follow(encoder: StateEncoder | undefined): Look {
    this.#encoder = encoder;
    this.#stateRoot = encoder?.root;
    const changed = (object: object) => this.touch(object);
    const watch = encoder && watchChanges(encoder, changed);
    this.#reportPending = watch?.reportPending ?? (() => {});
    this.#copies.patchedNumbers.follow(watch?.numbers, changed);
    return Look.complete;
  }

  /** A list in which items were only replaced is updated at once, in just those places. */
  #visitChanged(copies: readonly Copy[]): void {
    for (const copy of copies) {
      if (copy.isForgotten) continue;
      const { changedPlaces: places } = copy;
      copy.changedPlaces = undefined;
      const isListed = places && places !== 'all' && this.#isInState(copy) && !copy.tree?.paused;
      if (!isListed || !this.#copies.updatePlaces(copy, places)) this.#visit(copy, false);
    }
  }

  #defer(copy: Copy): void {
    if (!copy.isWaiting) this.#waiting.push(copy);
    copy.isWaiting = true;
  }

  #isInState({ tree }: Copy): boolean {
    return tree?.root !== undefined && tree.root === this.#stateRoot;
  }

  #visit(copy: Copy, inFull: boolean): void {
    const pass = this.#pass + Number(inFull);
    if (copy.pass >= pass) return;
    copy.pass = pass;
    this.#queue.push(copy);
  }

  #update(copy: Copy, mayDefer: boolean): void {
    const inFull = copy.pass > this.#pass;
    const isInState = this.#isInState(copy);
    const isSchema = copy.layout.declared !== undefined;
    if (!this.#copies.update(copy, mayDefer)) this.#defer(copy);

    const hasOwnFields = isSchema && Object.keys(copy.object).length > 0;
    if (isInState && copy.tree && (hasOwnFields || changesUnlisted(copy.tree))) this.#watched.add(copy);
    const isResting = this.#resting.has(copy.object) && !this.#isComplete;
    if (isResting || (isInState && !hasOwnFields && !inFull)) return;
    for (const child of this.#copies.childrenOf(copy)) {
      const isListed = this.#isInState(child) || this.#resting.has(child.object);
      if (inFull || !isListed) this.#visit(child, inFull);
    }
  }
}
