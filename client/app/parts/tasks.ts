import { useEffect, useRef, useState } from 'preact/hooks';

const REPEAT_MS = 2000;

export type Failure = Error & { code?: string };

/** Runs what a button starts, one at a time, and keeps its failure to show. */
export function useTask({ keepError = false } = {}) {
  const [state, setState] = useState<{ busy?: boolean; error?: Failure }>({});
  const running = useRef(false);
  async function run(work: () => Promise<unknown>): Promise<void> {
    if (running.current) return;
    running.current = true;
    setState(({ error }) => ({ busy: true, error: keepError ? error : undefined }));
    try {
      await work();
      setState({});
    } catch (error) {
      setState({ error: error as Failure });
    }
    running.current = false;
  }
  return { ...state, run };
}

/** Calls `work` now and then for as long as `wanted` holds and someone can see the page. */
export function useRepeat(wanted: boolean, work: () => unknown): void {
  useEffect(() => {
    if (!wanted) return;
    const timer = setInterval(() => document.hidden || work(), REPEAT_MS);
    return () => clearInterval(timer);
  }, [wanted]);
}

/** Loads when the component appears. The last value or failure stays while it loads again. */
export function useLoaded<Value>(load: () => Promise<Value>) {
  const [value, setValue] = useState<Value>();
  const { busy, error, run } = useTask({ keepError: true });
  const reload = () => run(async () => setValue(await load()));
  useEffect(() => void reload(), []);
  return { value, error, busy, reload };
}
