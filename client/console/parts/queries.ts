import { signal } from '@preact/signals';
import { useEffect, useState } from 'preact/hooks';
import { MOST_ROWS, PAGE_ROWS, type Page } from '../../../shared/protocol/console.ts';
import { hasCode, messageOf } from '../../../shared/protocol/errors.ts';

const REPEAT_MS = 2000;

/** Counts the operator's actions. After each, whatever is shown is read again. */
export const changes = signal(0);

export interface Query<Value> {
  value?: Value;
  error?: string;
  /** `value` is still the answer to an earlier question. */
  isLoading: boolean;
}

/** An answer that comes after the question has changed is dropped. */
export function useQuery<Value>(
  read: (signal: AbortSignal) => Promise<Value>,
  inputs: unknown[],
  { isRepeated = false } = {},
): Query<Value> {
  const [query, setQuery] = useState<Query<Value>>({ isLoading: true });
  useEffect(() => {
    const unwanted = new AbortController();
    const { signal } = unwanted;
    let timer: number | undefined;
    async function ask(): Promise<void> {
      let again = isRepeated;
      try {
        const value = await read(signal);
        if (!signal.aborted) setQuery({ value, isLoading: false });
      } catch (error) {
        const isGone = hasCode(error, 'not_found');
        if (!signal.aborted)
          setQuery(({ value }) => ({
            value: isGone ? undefined : value,
            error: messageOf(error),
            isLoading: false,
          }));
        again ||= hasCode(error, 'unreachable', 'store_unavailable');
      }
      if (!signal.aborted && again) timer = window.setTimeout(ask, REPEAT_MS);
    }
    setQuery(({ value }) => ({ value, isLoading: true }));
    void ask();
    return () => {
      unwanted.abort();
      clearTimeout(timer);
    };
  }, [...inputs, changes.value]);
  return query;
}

/** A list that can be made longer. It is back at its first length when the question changes. */
export function useLimit(question: string) {
  const [wanted, setWanted] = useState({ question, limit: PAGE_ROWS });
  const limit = wanted.question === question ? wanted.limit : PAGE_ROWS;
  const more = () => setWanted({ question, limit: Math.min(MOST_ROWS, limit * 2) });
  return { limit, more: limit < MOST_ROWS ? more : undefined };
}

/** A list that is read a page at a time. It is back at its first page when the question changes. */
export function usePages<Row>(
  read: (cursor: string | undefined, signal: AbortSignal) => Promise<Page<Row>>,
  question: string,
) {
  const [visited, setVisited] = useState({ question, cursors: [] as string[] });
  const cursors = visited.question === question ? visited.cursors : [];
  const query = useQuery((signal) => read(cursors.at(-1), signal), [question, cursors.at(-1)]);
  const next = query.isLoading ? undefined : query.value?.next;
  return {
    query,
    onBack: cursors.length > 0 ? () => setVisited({ question, cursors: cursors.slice(0, -1) }) : undefined,
    onNext: next === undefined ? undefined : () => setVisited({ question, cursors: [...cursors, next] }),
  };
}
