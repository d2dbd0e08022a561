import { Play } from 'lucide-static';
import { useState } from 'preact/hooks';
import { Button } from '../parts/button.tsx';
import { Form, Problem } from '../parts/fields.tsx';
import { useLoaded, useTask } from '../parts/tasks.ts';
import { PlayScreen } from '../play/play-screen.tsx';
import { ensurePlayer } from '../player/identity.ts';
import { ProfileFields } from '../player/profile-fields.tsx';
import { refreshWorlds } from '../saves/worlds.ts';
import { Loading, Scene } from './scene.tsx';

/** Where an invite leads. Only a member goes straight in: the link may be one that works once. */
export function JoinScreen({ worldId, invite }: { worldId: string; invite: string }) {
  const [accepted, setAccepted] = useState(false);
  const listing = useLoaded(refreshWorlds);
  const { busy, error, run } = useTask();
  const isMember = listing.value?.some((world) => world.id === worldId && world.invite === invite);
  if (accepted || isMember) return <PlayScreen worldId={worldId} invite={invite} />;
  if (!listing.value && !listing.error) return <Loading />;
  const accept = async () => {
    await ensurePlayer();
    setAccepted(true);
  };
  return (
    <Scene>
      <Form class="panel" onSubmit={() => run(accept)}>
        <h2>You are invited!</h2>
        <ProfileFields />
        <Button look="primary big" icon={Play} label="Play" busy={busy} />
        <Problem error={error} />
      </Form>
    </Scene>
  );
}
