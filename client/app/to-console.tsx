import { useEffect } from 'preact/hooks';
import { Loading } from './home/scene.tsx';

/** The operator's page is a build of its own, so that players never fetch any of it. */
export function ToConsole() {
  useEffect(() => location.replace('console/'), []);
  return <Loading />;
}
