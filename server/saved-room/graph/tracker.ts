// Decides which of a room's objects to compare with their copies. Colyseus lists what has changed in a state, so
// there the cost follows the changes. Nothing reports a change to any other object, so those are all compared.
import { changesUnlisted, type EncoderRoot, type StateEncoder, watchChanges } from '../../colyseus/schema.ts';
import { Copies, type Copy, type CopyOptions } from './copies.ts';
import type { Graph } from './graph.ts';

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
  /** Those whose only changes are to deferred fields. */
  #waiting: Copy[] = [];
  /** The parts of the state that have unsynced fields, or can otherwise change unlisted. */
  readonly #watched = new Set<Copy>();
  /** The schemas that have had no unsynced field so far. */
  #bare: object[] = [];
  #nextBare = 0;
  /** Goes up by two for each look. A copy that is to be looked at with all that it holds gets the odd number. */
  #pass = 0;
  #queue: Copy[] = [];
  #isComplete = false;

  constructor(root: object, options: TrackerOptions) {
    this.#resting = new Set(options.resting);
    // An object that was out of the state could change unlisted, so it is looked at in full when it comes back.
    this.#copies = new Copies(options, (copy, holder) =>
      this.#visit(copy, copy.shape >= 0 && this.#isInState(copy) && this.#isInState(holder)),
    );
    this.#root = this.#copies.add(root);
  }

  get nextMapIndex(): number {
    return this.#copies.nextMapIndex;
  }

  touch(object: object): void {
    const copy = this.#copies.of(object);
    if (copy) this.#touched.push(copy);
  }

  /** The edits for all that has changed since the last look. `encoder` is that of the room's state as it is now. */
  look(encoder: StateEncoder | undefined, wanted: Look = Look.usual): unknown[] {
    const look = encoder === this.#encoder ? wanted : this.#follow(encoder);
    this.#pass += 2;
    this.#isComplete = look === Look.complete;
    this.#reportPending();
    this.#visit(this.#root, this.#isComplete);
    for (const copy of this.#touched) this.#visit(copy, false);
    this.#touched = [];
    for (const copy of this.#watched) {
      if (this.#isInState(copy)) this.#visit(copy, false);
      else this.#watched.delete(copy);
    }
    if (look >= Look.withDeferred) {
      for (const copy of this.#waiting) this.#visit(Object.assign(copy, { isWaiting: false }), false);
      this.#waiting = [];
    }
    this.#findUnsyncedFields();
    for (const copy of this.#queue) this.#update(copy, look === Look.usual);
    this.#queue = [];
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
    const graph = this.#copies.graph(this.#root, this.#pass);
    const isKnown = (copy: Copy) => copy.pass === this.#pass;
    this.#touched = this.#touched.filter(isKnown);
    this.#bare = this.#bare.filter((object) => this.#copies.of(object));
    this.#waiting = this.#waiting.filter(isKnown);
    for (const copy of this.#watched) if (!isKnown(copy)) this.#watched.delete(copy);
    return graph;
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
    this.#reportPending = encoder ? watchChanges(encoder, (object) => this.touch(object)) : () => {};
    return Look.complete;
  }

  #defer(copy: Copy): void {
    if (!copy.isWaiting) this.#waiting.push(copy);
    copy.isWaiting = true;
  }

  /** In a small state, the next look checks each bare schema for a new field anyway. */
  #isKnownBare(copy: Copy): boolean {
    if (!copy.isBare || !this.#isInState(copy)) return false;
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
      bare[this.#nextBare] = bare.at(-1) as object;
      bare.pop();
      const copy = this.#copies.of(object) as Copy;
      copy.isBare = false;
      this.#watched.add(copy);
      this.#visit(copy, false);
    }
  }

  #update(copy: Copy, mayDefer: boolean): void {
    const inFull = copy.pass > this.#pass;
    const isInState = this.#isInState(copy);
    const isNew = copy.shape < 0;
    const isSchema = copy.layout.declared !== undefined;
    const isBare = !inFull && this.#isKnownBare(copy);
    const isDone = isBare ? this.#copies.updateSynced(copy, mayDefer) : this.#copies.update(copy, mayDefer);
    if (!isDone) this.#defer(copy);
    if (isBare && !copy.tree?.paused) return;

    const hasOwnFields = isSchema && Object.keys(copy.object).length > 0;
    if (isNew && isSchema && !hasOwnFields) this.#bare.push(copy.object);
    copy.isBare = isSchema && !hasOwnFields && (isNew || copy.isBare);
    if (isInState && copy.tree && (hasOwnFields || changesUnlisted(copy.tree))) this.#watched.add(copy);
    const isResting = this.#resting.has(copy.object) && !this.#isComplete;
    if (isResting || (isInState && !hasOwnFields && !inFull)) return;
    for (const child of this.#copies.childrenOf(copy)) {
      const isListed = this.#isInState(child) || this.#resting.has(child.object);
      if (inFull || !isListed) this.#visit(child, inFull);
    }
  }
}
