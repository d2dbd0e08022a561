import { JoinScreen } from './home/join-screen.tsx';
import { QuickPlayScreen } from './home/quick-play.tsx';
import { Loading, Message } from './home/scene.tsx';
import { TitleScreen } from './home/title-screen.tsx';
import { Button } from './parts/button.tsx';
import { DialogStack } from './parts/dialogs.tsx';
import { useLoaded, useRepeat } from './parts/tasks.ts';
import { Toasts } from './parts/toasts.tsx';
import { PlayScreen } from './play/play-screen.tsx';
import { IdentityScreen } from './player/carry-identity.tsx';
import { recognise } from './player/identity.ts';
import { route } from './route.ts';
import { SavesScreen } from './saves/saves-screen.tsx';
import { client, serverInfo } from './server.ts';
import { TimelineScreen } from './timeline/timeline-screen.tsx';
import { ToConsole } from './to-console.tsx';
import { WatchScreen } from './watch/watch-screen.tsx';

async function meetServer() {
  const [info] = await Promise.all([client.server(), recognise()]);
  serverInfo.value = info;
  return info;
}

function Page() {
  const { page, parts } = route.value;
  const [first = '', second = ''] = parts;
  if (page === 'worlds') return <SavesScreen />;
  if (page === 'play') return <PlayScreen worldId={first} />;
  if (page === 'history') return <TimelineScreen worldId={first} from={second} />;
  if (page === 'join') return <JoinScreen worldId={first} invite={second || undefined} />;
  if (page === 'quick') return <QuickPlayScreen gameId={first} />;
  if (page === 'watch')
    return <WatchScreen gameId={first} worldId={second} watchKey={parts[2] || undefined} />;
  if (page === 'identity') return <IdentityScreen token={parts.join('/')} />;
  return <TitleScreen />;
}

export function App() {
  const { value: met, error, reload } = useLoaded(meetServer);
  useRepeat(Boolean(error) && error?.code !== 'banned', reload);
  // An operator needs it most when the rest cannot load.
  if (route.value.page === 'ops') return <ToConsole />;
  if (error) {
    return (
      <Message
        title={error.code === 'banned' ? 'You cannot play here' : 'The server is away'}
        text={error.message}
      >
        <Button look="primary" label="Try again" onClick={reload} />
      </Message>
    );
  }
  if (!met) return <Loading />;
  return (
    <>
      <Page key={route.value.visit} />
      <DialogStack />
      <Toasts />
    </>
  );
}
