// What a client's StateView can see. Colyseus keeps that as a bit on each object of the state, not in the view.
import { StateView } from '@colyseus/schema';
import { type ChangeTree, type EncoderRoot, refIdOf, treeOf } from './schema.ts';
import { wrap } from './wrap.ts';

interface ViewParts {
  iterable: boolean;
  items: object[];
  changes: Map<unknown, unknown>;
  _root?: EncoderRoot;
  _bindRoot(root: EncoderRoot): void;
  _setSubscribed(tree: ChangeTree): void;
  _clearSubscribed(tree: ChangeTree): void;
  isVisible(tree: ChangeTree): boolean;
  isSubscribed(tree: ChangeTree): boolean;
  hasTagOnTree(tree: ChangeTree, tag: number): boolean;
  markVisible(tree: ChangeTree): void;
  unmarkVisible(tree: ChangeTree): void;
  addTag(tree: ChangeTree, tag: number): void;
  removeTag(tree: ChangeTree, tag: number): void;
  removeAllTagsOnTree(tree: ChangeTree): void;
  add(object: object): unknown;
  subscribe(collection: object): unknown;
  dispose(): void;
  /** Adding an object that a tagged field holds, but without that tag, opens just that field. Schema 5.0.34 has neither. */
  isFieldOpen?(tree: ChangeTree, index: number): boolean;
  _openField?(tree: ChangeTree, index: number): void;
}

export const VIEW_WRITERS = [
  'markVisible',
  'unmarkVisible',
  'addTag',
  'removeTag',
  'removeAllTagsOnTree',
  '_setSubscribed',
  '_clearSubscribed',
] as const;

const VISIBLE = 1;
const SUBSCRIBED = 2;
/** Tags are 32 bits, and take the place above the two flags. */
const TAGS = 4;

export const isViewPrototype = (prototype: object): boolean => 'isChangeTreeVisible' in prototype;

/** The tags that any view has on an object, and `~index` for each field that any has opened. */
const keysOf = (tree: ChangeTree): Iterable<number> => tree.tagViews?.keys() ?? [];

function accessOf(view: ViewParts, tree: ChangeTree): number {
  let tags = 0;
  for (const key of keysOf(tree)) if (key > 0 && view.hasTagOnTree(tree, key)) tags |= key;
  return (view.isVisible(tree) ? VISIBLE : 0) + (view.isSubscribed(tree) ? SUBSCRIBED : 0) + tags * TAGS;
}

/** What a view may see of an object, in words. Nothing, if it is hidden or is no part of the state. */
export function describeAccess(view: object, object: object): string | undefined {
  const tree = treeOf(object);
  const access = tree?.root && (view as ViewParts)._root ? accessOf(view as ViewParts, tree) : 0;
  if (access === 0) return undefined;
  const tags = Math.floor(access / TAGS);
  return [access & VISIBLE && 'visible', access & SUBSCRIBED && 'subscribed', tags && `tagged ${tags}`]
    .filter(Boolean)
    .join(', ');
}

/**
 * Pairs of a ref id and what the view may see of that object, which for an open field is `~index`. An iterable view's
 * items follow, as negative keys.
 */
function spell(view: ViewParts, trees: Set<ChangeTree>): number[] {
  const pairs = [-1, Number(view.iterable)];
  for (const tree of trees) {
    const { length } = pairs;
    if (view._root && tree.root === view._root) {
      const refId = refIdOf(tree) as number;
      const access = accessOf(view, tree);
      if (access !== 0) pairs.push(refId, access);
      for (const key of keysOf(tree)) if (key < 0 && view.isFieldOpen?.(tree, ~key)) pairs.push(refId, key);
    }
    if (pairs.length === length) trees.delete(tree);
  }
  for (const item of view.iterable ? view.items : []) {
    const tree = treeOf(item);
    if (tree?.root) pairs.push(-2 - (refIdOf(tree) as number), 0);
  }
  return pairs;
}

const treesOf = (view: ViewParts) => new Set(Object.values(view._root?.changeTrees ?? {}));

/** Takes time by the size of the whole state. */
export const readView = (view: object): number[] => spell(view as ViewParts, treesOf(view as ViewParts));

const readers = new WeakMap<object, () => readonly number[]>();

/** Returns a function like `readView`, whose time follows what the view sees, and is none while that stays the same. */
export function watchView(object: object): () => readonly number[] {
  const known = readers.get(object);
  if (known) return known;
  const view = object as ViewParts;
  const trees = treesOf(view);
  let pairs: number[] | undefined;
  for (const name of [...VIEW_WRITERS, '_openField'] as const) {
    if (!view[name]) continue;
    wrap(view as Required<ViewParts>, name, (write, ...args) => {
      trees.add(args[0]);
      pairs = undefined;
      write(...args);
    });
  }
  wrap(view, 'dispose', (dispose) => {
    pairs = undefined;
    dispose();
  });
  const read = () => (pairs ??= spell(view, trees));
  readers.set(view, read);
  return read;
}

/** Makes a view again from `readView`'s pairs, once the state's objects have their old ref ids. */
export function makeView(pairs: readonly number[], root: EncoderRoot | undefined): StateView {
  const made = new StateView(pairs[1] === 1);
  const view = made as unknown as ViewParts;
  if (!root) return made;
  view._bindRoot(root);
  const items: object[] = [];
  for (let at = 2; at < pairs.length; at += 2) {
    const [key, access] = [pairs[at] as number, pairs[at + 1] as number];
    const tree = root.changeTrees[key < 0 ? -2 - key : key];
    if (!tree) continue;
    if (access < 0) {
      view._openField?.(tree, ~access);
      continue;
    }
    if (key < 0) items.push(tree.ref);
    // A stream keeps a list for each view of what it has sent, and only the public methods fill that.
    if (access & SUBSCRIBED) tree.isStreamCollection ? view.subscribe(tree.ref) : view._setSubscribed(tree);
    if (access & VISIBLE) view.markVisible(tree);
    if (access & VISIBLE && tree.parent && treeOf(tree.parent)?.isStreamCollection) view.add(tree.ref);
    if (access >= TAGS) view.addTag(tree, Math.floor(access / TAGS));
  }
  if (view.iterable) view.items = items;
  view.changes.clear();
  return made;
}
