import { useEffect, useRef, useState } from 'preact/hooks';

export type Failure = Error & { code?: string };

/** Runs what a button starts, one at a time, and keeps its failure to show. */
export function useTask() {
  const [state, setState] = useState<{ busy?: boolean; error?: Failure }>({});
  const running = useRef(false);
  async function run(work: () => Promise<unknown>): Promise<void> {
    if (running.current) return;
    running.current = true;
    setState({ busy: true });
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

/** Loads when the component appears. The last value stays while it loads again. */
export function useLoaded<Value>(load: () => Promise<Value>) {
  const [value, setValue] = useState<Value>();
  const { error, run } = useTask();
  const reload = () => run(async () => setValue(await load()));
  useEffect(() => void reload(), []);
  return { value, error, reload };
}
