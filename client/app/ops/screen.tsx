import { Loading, Message } from '../home/scene.tsx';
import { Button } from '../parts/button.tsx';
import { useLoaded } from '../parts/tasks.ts';

/** Players never fetch the page or its plotting library. */
export function OpsScreen() {
  const { value: loaded, error } = useLoaded(() => import('./page.tsx'));
  if (loaded) return <loaded.OpsPage />;
  if (!error) return <Loading />;
  return (
    <Message title="The page did not load" text={error.message}>
      <Button look="primary" label="Try again" onClick={() => location.reload()} />
    </Message>
  );
}
