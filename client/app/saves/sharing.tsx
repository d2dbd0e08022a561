import { useState } from 'preact/hooks';
import { inviteLink, type WorldInfo } from '../../net/index.ts';
import { LinkField, Problem } from '../parts/fields.tsx';
import { useTask } from '../parts/tasks.ts';
import { owns } from '../player/identity.ts';
import { client, findGame, hasQuickPlay, shareUrl } from '../server.ts';
import type { WorldProps } from './world-dialogs.tsx';
import { noteWorld } from './worlds.ts';

interface SwitchProps {
  label: string;
  detail: string;
  isOn: boolean;
  set(on: boolean): Promise<WorldInfo>;
}

/** A setting that the server keeps. While the server is being asked, it shows what was asked for. */
function Switch({ label, detail, isOn, set }: SwitchProps) {
  const { busy, error, run } = useTask();
  const [wanted, setWanted] = useState(isOn);
  const flip = () =>
    run(async () => {
      setWanted(!isOn);
      noteWorld(await set(!isOn));
    });
  return (
    <div>
      <label class="setting">
        {label}
        <input type="checkbox" checked={busy ? wanted : isOn} onChange={flip} />
      </label>
      <p class="muted">{detail}</p>
      <Problem error={error} />
    </div>
  );
}

/** The key rides in the fragment, as an invite does. */
const watchLink = ({ game, id, watchKey = '' }: WorldInfo) =>
  `${shareUrl()}/#/watch/${game}/${id}/${watchKey}`;

/** The ways into a world that this player may pass on, and the owner's switches for them. */
export function Sharing({ world }: WorldProps) {
  const isPublic = world.open && !world.ownerId;
  const canBeWatched = findGame(world.game)?.loadWatchScreen !== undefined;
  if (!isPublic && !world.may.includes('invite'))
    return <p>Only the owner and their friends can invite others to this world.</p>;
  return (
    <>
      <p>
        Anyone with this link can join <bdi class="name">{world.name}</bdi>, with no account.
      </p>
      <LinkField label="Invite link" link={inviteLink(shareUrl(), world.id, world.invite)} />
      {owns(world) && hasQuickPlay(world.game) && (
        <Switch
          label="Open to strangers"
          detail="Quick play brings visitors while you or a friend play. They cannot pause, or sell what you built. Menus no longer pause the game."
          isOn={world.open === true}
          set={(on) => client.setOpen(world.id, on)}
        />
      )}
      {owns(world) && canBeWatched && (
        <Switch
          label="Let anyone watch by a link"
          detail="They see the game and its chat. Turning this off ends the link, and puts them out."
          isOn={world.watchKey !== undefined}
          set={(on) => client.setWatchLink(world.id, on)}
        />
      )}
      {canBeWatched && (isPublic || world.watchKey) && (
        <>
          {!owns(world) && <p>Anyone with this one can watch.</p>}
          <LinkField label="Watch link" link={watchLink(world)} secondary />
        </>
      )}
    </>
  );
}
