// Decides which of a room's objects to compare with their copies. Colyseus lists what has changed in a state, so
// there the cost follows the changes. Nothing reports a change to any other object, so those are all compared.
import {
  type ChangeTree,
  changesUnlisted,
  type EncoderRoot,
  replacedIn,
  type StateEncoder,
  watchChanges,
} from '../../colyseus/schema.ts';
import { Copies, type CopyOptions } from './copies.ts';
import type { Copy } from './copy.ts';
import { Edit } from './edits.ts';
import type { Graph } from './graph.ts';
import { takeNumbers } from './number-edits.ts';

export interface TrackerOptions extends CopyOptions {
  /** Objects that are compared only after `touch`, with all that only they hold. */
  resting?: readonly object[];
}

/** How thorough a look is. Each includes the one before. */
export const Look = { usual: 0, withDeferred: 1, complete: 2 } as const;
export type Look = (typeof Look)[keyof typeof Look];

/**
 * A schema can gain an unsynced field at any time, and nothing reports that. So each look checks this many schemas
 * for one, which in most rooms is all of them. A larger state is checked in turns, and wherever else it changes.
 */
const SCHEMAS_PER_LOOK = 1000;

export class Tracker {
  readonly #copies: Copies;
  readonly #root: Copy;
  readonly #resting: ReadonlySet<object>;
  #encoder: StateEncoder | undefined;
  #stateRoot: EncoderRoot | undefined;
  #reportPending = () => {};
  #touched: Copy[] = [];
  #lastTouched: Copy;
  /** Those whose only changes are to deferred fields. */
  #waiting: Copy[] = [];
  /** The parts of the state that have unsynced fields, or can otherwise change unlisted. */
  readonly #watched = new Set<Copy>();
  /** The schemas that have had no unsynced field so far. */
  readonly #bare: object[] = [];
  #nextBare = 0;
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
      (copy) => {
        this.#unlistBare(copy);
        this.#watched.delete(copy);
      },
    );
    this.#root = this.#lastTouched = this.#copies.add(root);
  }

  get nextMapIndex(): number {
    return this.#copies.nextMapIndex;
  }

  /** `fields` has the bits of those that have changed, if it is a schema and they are known. */
  touch(object: object, fields = -1): void {
    const expected = this.#lastTouched.nextChanged;
    const copy = expected?.object === object && !expected.isForgotten ? expected : this.#copies.of(object);
    if (!copy) return;
    this.#touched.push(copy);
    copy.patched |= fields;
    if (copy.bareAt < 0 && copy.layout.kind === 'ArraySchema' && copy.changedPlaces !== 'all') {
      const places = replacedIn(copy.tree as ChangeTree);
      copy.changedPlaces = places ? places.concat(copy.changedPlaces ?? []) : 'all';
    }
    if (copy !== expected) this.#lastTouched.nextChanged = copy;
    this.#lastTouched = copy;
  }

  /** The edits for all that has changed since the last look. `encoder` is that of the room's state as it is now. */
  look(encoder: StateEncoder | undefined, wanted: Look = Look.usual): unknown[] {
    const look = encoder === this.#encoder ? wanted : this.#follow(encoder);
    this.#pass += 2;
    this.#isComplete = look === Look.complete;
    this.#reportPending();
    this.#visit(this.#root, this.#isComplete);
    this.#findUnsyncedFields();
    this.#takeSimpleChanges(this.#touched, look === Look.usual);
    this.#touched = [];
    this.#lastTouched = this.#root;
    for (const copy of this.#watched) {
      if (this.#isInState(copy)) this.#visit(copy, false);
      else this.#watched.delete(copy);
    }
    if (look >= Look.withDeferred) {
      for (const copy of this.#waiting) copy.isWaiting = false;
      this.#takeSimpleChanges(this.#waiting, false);
      this.#waiting = [];
    }
    const numbers = takeNumbers();
    if (numbers) this.#copies.edits.push(Edit.numbers, numbers);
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

  #takeEdits(): unknown[] {
    const { edits } = this.#copies;
    this.#copies.edits = [];
    return edits;
  }

  /** A room gets a new encoder with each state that it is given. */
  #follow(encoder: StateEncoder | undefined): Look {
    this.#encoder = encoder;
    this.#stateRoot = encoder?.root;
    this.#reportPending = encoder
      ? watchChanges(encoder, (object, fields) => this.touch(object, fields))
      : () => {};
    return Look.complete;
  }

  /** The others are queued for a full update. */
  #takeSimpleChanges(copies: readonly Copy[], mayDefer: boolean): void {
    for (const copy of copies) {
      if (copy.isForgotten) continue;
      const { changedPlaces: places, patched } = copy;
      copy.patched = 0;
      if (places) {
        copy.changedPlaces = undefined;
        const isListed = places !== 'all' && this.#isInState(copy) && !copy.tree?.paused;
        if (isListed && this.#copies.updatePlaces(copy, places)) continue;
      }
      const isSimple = this.#isKnownBare(copy) && !copy.tree?.paused;
      const isDone = isSimple ? this.#copies.updateNumbers(copy, patched, mayDefer) : undefined;
      if (isDone === undefined) this.#visit(copy, false);
      else if (!isDone) this.#defer(copy);
    }
  }

  #defer(copy: Copy): void {
    if (!copy.isWaiting) this.#waiting.push(copy);
    copy.isWaiting = true;
  }

  /** In a small state, this look has checked each bare schema for a new field. */
  #isKnownBare(copy: Copy): boolean {
    if (copy.bareAt < 0 || !this.#isInState(copy)) return false;
    return this.#bare.length <= SCHEMAS_PER_LOOK || Object.keys(copy.object).length === 0;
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

  #findUnsyncedFields(): void {
    const bare = this.#bare;
    if (bare.length <= SCHEMAS_PER_LOOK) this.#nextBare = 0;
    for (let left = Math.min(bare.length, SCHEMAS_PER_LOOK); left > 0; left--) {
      if (this.#nextBare >= bare.length) this.#nextBare = 0;
      const object = bare[this.#nextBare] as object;
      if (Object.keys(object).length === 0) {
        this.#nextBare++;
        continue;
      }
      const copy = this.#copies.of(object) as Copy;
      this.#unlistBare(copy);
      this.#watched.add(copy);
      this.#visit(copy, false);
    }
  }

  #unlistBare(copy: Copy): void {
    if (copy.bareAt < 0) return;
    const last = this.#bare.pop() as object;
    if (last !== copy.object) {
      this.#bare[copy.bareAt] = last;
      (this.#copies.of(last) as Copy).bareAt = copy.bareAt;
    }
    copy.bareAt = -1;
  }

  #update(copy: Copy, mayDefer: boolean): void {
    const inFull = copy.pass > this.#pass;
    const isInState = this.#isInState(copy);
    const isNew = copy.shape < 0;
    const isSchema = copy.layout.declared !== undefined;
    if (!this.#copies.update(copy, mayDefer)) this.#defer(copy);

    const hasOwnFields = isSchema && Object.keys(copy.object).length > 0;
    if (hasOwnFields) this.#unlistBare(copy);
    else if (isNew && isSchema) copy.bareAt = this.#bare.push(copy.object) - 1;
    if (isInState && copy.tree && (hasOwnFields || changesUnlisted(copy.tree))) this.#watched.add(copy);
    const isResting = this.#resting.has(copy.object) && !this.#isComplete;
    if (isResting || (isInState && !hasOwnFields && !inFull)) return;
    for (const child of this.#copies.childrenOf(copy)) {
      const isListed = this.#isInState(child) || this.#resting.has(child.object);
      if (inFull || !isListed) this.#visit(child, inFull);
    }
  }
}
