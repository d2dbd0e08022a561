import { Crown, User } from 'lucide-static';
import { inviteLink, type MemberInfo } from '../../net/index.ts';
import { Dialog } from '../../ui/dialog.tsx';
import { Icon } from '../../ui/icon.tsx';
import { Button, Spinner } from '../parts/button.tsx';
import { ActionDialog, closeDialog, showDialog } from '../parts/dialogs.tsx';
import { LinkField, Problem } from '../parts/fields.tsx';
import { useLoaded, useRepeat, useTask } from '../parts/tasks.ts';
import { owns, player } from '../player/identity.ts';
import { client, shareUrl } from '../server.ts';
import { Sharing } from './sharing.tsx';
import type { WorldProps } from './world-dialogs.tsx';
import { latest, noteWorld, refreshWorld } from './worlds.ts';

type MemberProps = WorldProps & { member: MemberInfo };

function ReplaceInviteDialog({ world }: WorldProps) {
  const replace = async () => noteWorld(await client.replaceInvite(world.id));
  return (
    <ActionDialog title="Replace the invite?" verb="Replace" act={replace}>
      <p>The old link stops working. Everyone who has joined stays.</p>
    </ActionDialog>
  );
}

function RemoveDialog({ world, member }: MemberProps) {
  const remove = async () => {
    await client.removeMember(world.id, member.playerId);
    await refreshWorld(world.id);
  };
  return (
    <ActionDialog title="Remove this member?" verb="Remove" danger act={remove}>
      <p>
        <bdi class="name">{member.name}</bdi> is put out of the world at once.{' '}
        {member.visitor
          ? 'Quick play will not bring them back.'
          : 'The invite is replaced too, so that they cannot come back with it.'}
      </p>
    </ActionDialog>
  );
}

function HandOverDialog({ world, member }: MemberProps) {
  const { value, error, reload } = useLoaded(() =>
    client.handOver(world.id, member.playerId, { reuse: true }),
  );
  const replacing = useTask();
  const replace = () => replacing.run(() => client.handOver(world.id, member.playerId).then(reload));
  return (
    <Dialog title="Hand over a character" onClose={closeDialog}>
      <p>
        For a friend who has lost their browser's data. Whoever opens this link takes the place of{' '}
        <bdi class="name">{member.name}</bdi>, with all that they carry. It works once, and is shown here
        until then.
      </p>
      {member.playerId === world.ownerId && (
        <p class="callout">They become the owner, and you are out of this world.</p>
      )}
      <Problem error={error ?? replacing.error} />
      {value && <LinkField label="Handover link" link={inviteLink(shareUrl(), world.id, value.invite)} />}
      {value && (
        <Button look="small quiet" label="Replace this link" busy={replacing.busy} onClick={replace} />
      )}
      {!value && !error && <Spinner />}
    </Dialog>
  );
}

function Member({ world, member }: MemberProps) {
  const isOwner = member.playerId === world.ownerId;
  const roles = [
    member.playerId === player.value?.playerId && 'you',
    isOwner && 'owner',
    member.visitor && 'visitor',
  ].filter(Boolean);
  return (
    <li>
      <Icon svg={isOwner ? Crown : User} />
      <div class="list-text">
        <bdi class="name">{member.name}</bdi> <span class="muted">{roles.join(', ')}</span>
      </div>
      {owns(world) && !member.visitor && (
        <Button
          look="small"
          label="Hand over"
          onClick={() => showDialog(<HandOverDialog world={world} member={member} />)}
        />
      )}
      {owns(world) && !isOwner && (
        <Button
          look="small"
          label="Remove"
          onClick={() => showDialog(<RemoveDialog world={world} member={member} />)}
        />
      )}
    </li>
  );
}

export function MembersDialog(props: WorldProps) {
  const { error, reload } = useLoaded(() => refreshWorld(props.world.id));
  useRepeat(true, reload);
  const world = latest(props.world);
  return (
    <Dialog title="Invite and members" onClose={closeDialog}>
      <Sharing world={world} />
      <Problem error={error} />
      <h3>Members</h3>
      <ul class="list">
        {world.members.map((member) => (
          <Member key={member.playerId} world={world} member={member} />
        ))}
      </ul>
      {owns(world) && (
        <Button
          look="small quiet"
          label="Replace the invite"
          onClick={() => showDialog(<ReplaceInviteDialog world={world} />)}
        />
      )}
    </Dialog>
  );
}
