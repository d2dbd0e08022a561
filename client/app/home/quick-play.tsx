import { useEffect, useState } from 'preact/hooks';
import type { Session } from '../../net/index.ts';
import type { Failure } from '../parts/tasks.ts';
import { EndScreen } from '../play/end-screen.tsx';
import { PlayScreen } from '../play/play-screen.tsx';
import { withCreateKey } from '../player/create-key.tsx';
import { ensurePlayer } from '../player/identity.ts';
import { client, findGame } from '../server.ts';
import { Loading } from './scene.tsx';

async function findWorld(gameId: string): Promise<Session> {
  const game = findGame(gameId);
  if (!game) throw new Error(`This page cannot show the game "${gameId}"`);
  // First, so that a browser that cannot show the game takes no seat from one that can.
  await game.loadScreen();
  await ensurePlayer();
  return withCreateKey(() => client.quickPlay({ game: game.id }) as Promise<Session>);
}

export function QuickPlayScreen({ gameId }: { gameId: string }) {
  const [session, setSession] = useState<Session>();
  const [failure, setFailure] = useState<Failure>();
  useEffect(() => {
    const finding = findWorld(gameId);
    finding.then(setSession, setFailure);
    return () =>
      void finding.then(
        (found) => found.leave(),
        () => {},
      );
  }, [gameId]);
  if (failure)
    return (
      <EndScreen
        worldId=""
        code={failure.code === 'no_webgl' ? failure.code : 'no_quick_play'}
        message={failure.message}
      />
    );
  return session ? (
    <PlayScreen worldId={session.worldId} session={session} />
  ) : (
    <Loading text="Looking for others…" />
  );
}
