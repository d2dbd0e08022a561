import { useEffect, useErrorBoundary, useState } from 'preact/hooks';
import type { JoinOptions, Session } from '../../net/index.ts';
import { Loading } from '../home/scene.tsx';
import type { Failure } from '../parts/tasks.ts';
import { navigate, rewriteAddress } from '../route.ts';
import { EndScreen, joinFailure } from './end-screen.tsx';
import { GameShell } from './game-shell.tsx';
import { Visit } from './visit.ts';

interface PlayScreenProps {
  worldId: string;
  /** What the player settled on the join screen, if they came through it. */
  joining?: JoinOptions;
  /** The session that quick play has opened, if they came by that. */
  session?: Session;
}

export function PlayScreen({ worldId, joining, session }: PlayScreenProps) {
  const [visit, setVisit] = useState<Visit>();
  const [failure, setFailure] = useState<Failure>();
  const [crash] = useErrorBoundary((error) => {
    visit?.session.leave();
    reportError(error);
  });
  useEffect(() => {
    let wanted = true;
    const beginning = (session ? Visit.of(session) : Visit.begin(worldId, joining)).then((begun) => {
      if (!wanted) return begun;
      if (begun) rewriteAddress(`play/${worldId}`);
      else navigate(`join/${worldId}`, { replace: true });
      setVisit(begun);
      return begun;
    }, setFailure);
    return () => {
      wanted = false;
      beginning.then((begun) => begun?.session.leave());
    };
  }, [worldId]);

  const closedBy = visit?.link.value === 'closed' ? visit.session.closedBy : undefined;
  const ending = crash
    ? { code: 'crashed', message: String(crash) }
    : failure
      ? joinFailure(failure, joining)
      : closedBy;
  if (ending) return <EndScreen worldId={worldId} code={ending.code} message={ending.message} />;
  return visit ? <GameShell visit={visit} /> : <Loading text="Joining…" />;
}
