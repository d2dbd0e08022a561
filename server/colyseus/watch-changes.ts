// Finds out which objects of a state change, from the lists that Colyseus keeps for its patches.
import { handBack, NumberChanges } from './number-changes.ts';
import { addToPatches } from './number-patches.ts';
import { type ChangeTree, type EncoderRoot, type StateEncoder, treeOf } from './schema.ts';
import { wrap } from './wrap.ts';

const listeners = new WeakMap<EncoderRoot, (object: object) => void>();
const watchedPrototypes = new WeakSet<object>();

/** Tells whoever watches an object's state of a change that Colyseus does not list. */
export function reportChange(object: object): void {
  const root = treeOf(object)?.root;
  if (root) listeners.get(root)?.(object);
}

/** `pauseTracking()`, `untracked()` and `discardAllChanges()` hide changes from the list, so their use is reported in its place. */
function reportPauses(prototype: ChangeTree): void {
  if (watchedPrototypes.has(prototype)) return;
  watchedPrototypes.add(prototype);
  for (const name of ['pause', 'untracked', 'discardAll'] as const) {
    const original = prototype[name];
    prototype[name] = function (this: ChangeTree, ...args: unknown[]) {
      handBack(this);
      reportChange(this.ref);
      return Reflect.apply(original, this, args);
    };
  }
}

export interface ChangeWatch {
  /** Has the changed fields of each schema for which those are known. */
  numbers: NumberChanges;
  /** Reports what has changed since the last patch. */
  reportPending(): void;
}

/** Reports each changed object of a state just before a patch forgets it: to `numbers` if it can, or else to `changed`. */
export function watchChanges(encoder: StateEncoder, changed: (object: object) => void): ChangeWatch {
  const { root } = encoder;
  const numbers = new NumberChanges(encoder);
  addToPatches(encoder, numbers);
  reportPauses(Object.getPrototypeOf(treeOf(encoder.state)));
  listeners.set(root, changed);
  const reportReliable = () => {
    for (let node = root.changes.next; node; node = node.next) {
      const tree = node.changeTree;
      // One that is new may come from a pool, and have another ref id than it had.
      const hasFewFields = tree.dirtyLow > 0 && tree.dirtyHigh === 0 && !tree.isNew;
      if (!hasFewFields || !numbers.note(tree, tree.dirtyLow)) changed(tree.ref);
    }
  };
  const reportUnreliable = () => {
    for (let node = root.unreliableChanges.next; node; node = node.next) changed(node.changeTree.ref);
  };
  wrap(encoder, 'discardChanges', (discard) => {
    reportReliable();
    discard();
  });
  wrap(encoder, 'discardUnreliableChanges', (discard) => {
    reportUnreliable();
    discard();
  });
  const reportPending = () => {
    reportReliable();
    reportUnreliable();
  };
  return { numbers, reportPending };
}
