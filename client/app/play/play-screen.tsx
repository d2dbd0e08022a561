import { useEffect, useErrorBoundary, useState } from 'preact/hooks';
import { Loading } from '../home/scene.tsx';
import type { Failure } from '../parts/tasks.ts';
import { rewriteAddress } from '../route.ts';
import { EndScreen } from './end-screen.tsx';
import { GameShell } from './game-shell.tsx';
import { Visit } from './visit.ts';

export function PlayScreen({ worldId, invite }: { worldId: string; invite?: string }) {
  const [visit, setVisit] = useState<Visit>();
  const [failure, setFailure] = useState<Failure>();
  const [crash] = useErrorBoundary((error) => {
    visit?.session.leave();
    reportError(error);
  });
  useEffect(() => {
    let wanted = true;
    const beginning = Visit.begin(worldId, invite).then((begun) => {
      if (wanted) {
        rewriteAddress(`play/${worldId}`);
        setVisit(begun);
      }
      return begun;
    }, setFailure);
    return () => {
      wanted = false;
      beginning.then((begun) => begun?.session.leave());
    };
  }, [worldId, invite]);

  const closedBy = visit?.link.value === 'closed' ? visit.session.closedBy : undefined;
  const ending = crash ? { code: 'crashed', message: String(crash) } : (failure ?? closedBy);
  if (ending) return <EndScreen worldId={worldId} code={ending.code} message={ending.message} />;
  return visit ? <GameShell visit={visit} /> : <Loading text="Joining…" />;
}
