import { signal } from '@preact/signals';
import { House, Play } from 'lucide-static';
import type { ComponentType } from 'preact';
import { useEffect, useErrorBoundary, useMemo, useState } from 'preact/hooks';
import type { Session, Spectating } from '../../net/index.ts';
import { covered } from '../../ui/dialog.tsx';
import type { WatchProps } from '../../ui/game-client.ts';
import { stopSounds } from '../../ui/sound.ts';
import { Loading } from '../home/scene.tsx';
import { Button } from '../parts/button.tsx';
import type { Failure } from '../parts/tasks.ts';
import { Announcement, Reconnecting } from '../play/banners.tsx';
import { Audience } from '../play/bar.tsx';
import { EndScreen } from '../play/end-screen.tsx';
import { navigate } from '../route.ts';
import { client, findGame } from '../server.ts';

interface WatchLink {
  gameId: string;
  worldId: string;
  /** An open world that has no owner needs none. */
  watchKey?: string;
}

interface Watching {
  session: Spectating<Session>;
  Screen: ComponentType<WatchProps>;
}

const LIVE_SPEED = signal(1);
const DEAD_LINK_CODES = ['removed', 'forbidden', 'not_found'];

async function beginWatching({ gameId, worldId, watchKey }: WatchLink): Promise<Watching> {
  const Screen = (await findGame(gameId)?.loadWatchScreen?.()) as Watching['Screen'] | undefined;
  if (!Screen) throw new Error(`This page cannot show the game "${gameId}"`);
  return { Screen, session: await client.watch(worldId, { key: watchKey }) };
}

function Live({ session, Screen, canJoin }: Watching & { canJoin: boolean }) {
  const game = useMemo(() => <Screen session={session} covered={covered} speed={LIVE_SPEED} />, [session]);
  useEffect(() => stopSounds, []);
  const { paused, closed, spectators } = session.status;
  return (
    <>
      <main class="game">{game}</main>
      <nav class="bar" aria-label="Watching">
        {canJoin && !closed && (
          <Button icon={Play} label="Join in" onClick={() => navigate(`join/${session.worldId}`)} />
        )}
        <Button icon={House} label="Stop watching" onClick={() => navigate('')} />
        <Audience count={spectators} />
      </nav>
      <div class="banners" role="alert">
        {session.link === 'rejoining' ? (
          <Reconnecting />
        ) : (
          paused && <p class="banner">The game is paused.</p>
        )}
        <Announcement session={session} />
      </div>
    </>
  );
}

/** Where a watch link leads. It needs no player, and makes none. */
export function WatchScreen(link: WatchLink) {
  const [watching, setWatching] = useState<Watching>();
  const [failure, setFailure] = useState<Failure>();
  const [crash] = useErrorBoundary((error) => {
    watching?.session.leave();
    reportError(error);
  });
  useEffect(() => {
    const beginning = beginWatching(link).then((begun) => {
      // A new object each time, so that the bar and the banners are drawn again.
      const show = () => setWatching({ ...begun });
      begun.session.on('link', show);
      begun.session.on('status', show);
      show();
      return begun.session;
    }, setFailure);
    return () => void beginning.then((session) => session?.leave());
  }, []);

  const ending = crash
    ? { code: 'crashed', message: String(crash) }
    : (failure ?? watching?.session.closedBy);
  if (ending) {
    const code = DEAD_LINK_CODES.includes(ending.code ?? '') ? 'watch_ended' : ending.code;
    return <EndScreen worldId={link.worldId} code={code} message={ending.message} />;
  }
  return watching ? <Live {...watching} canJoin={!link.watchKey} /> : <Loading text="Tuning in…" />;
}
