import { hashSecret, isId } from '../ids.ts';
import type { WorldFilter, WorldRecord } from '../store.ts';

/**
 * A tag is any text, so its key is a hash, which is short and has no space. No player id has a `#`. The JSON
 * keeps apart texts that UTF-8 would not, such as lone surrogates.
 */
const tagKey = (tag: string): string => `#${hashSecret(JSON.stringify(tag))}`;

/** The keys under which a store's index lists a world: one for each member, and one for each tag. */
export const indexKeysOf = ({ members, tags = [] }: WorldRecord): string[] => [
  ...members.map(({ playerId }) => playerId),
  ...tags.map(tagKey),
];

/** Nothing for text that is no player id, which could otherwise pass for another key. */
export function indexKeyFor(filter: WorldFilter): string | undefined {
  if (typeof filter !== 'string') return tagKey(filter.tag);
  return isId(filter) ? filter : undefined;
}
