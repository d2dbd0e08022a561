import { useSignal } from '@preact/signals';
import { limits } from '../../../shared/protocol/limits.ts';
import type { WorldInfo } from '../../net/index.ts';
import { ActionDialog } from '../parts/dialogs.tsx';
import { TextField } from '../parts/fields.tsx';
import { isStrangerIn, player } from '../player/identity.ts';
import { client, gameAllows } from '../server.ts';
import { listNames } from './wording.ts';
import { dropWorld, noteWorld } from './worlds.ts';

export interface WorldProps {
  world: WorldInfo;
}

export function RenameDialog({ world }: WorldProps) {
  const name = useSignal(world.name);
  const rename = async () => noteWorld(await client.changeWorld(world.id, { name: name.value }));
  return (
    <ActionDialog title="Rename world" verb="Rename" act={rename}>
      <TextField label="World name" text={name} maxLength={limits.worldNameLength} required />
    </ActionDialog>
  );
}

export function DeleteDialog({ world }: WorldProps) {
  const others = world.members.filter(({ playerId }) => playerId !== world.ownerId);
  return (
    <ActionDialog
      title="Delete this world?"
      verb="Delete for good"
      danger
      act={() => client.deleteWorld(world.id)}
      onDone={() => dropWorld(world.id)}
    >
      <p>
        <bdi class="name">{world.name}</bdi> and all its history will be gone
        {others.length > 0 && `, for ${listNames(others)} too`}. This cannot be undone.
      </p>
      {gameAllows(world.game, 'export') && (
        <p class="muted">
          If you may want it back, export it first. A <code>.tide</code> file holds the world and its named
          saves.
        </p>
      )}
    </ActionDialog>
  );
}

export function LeaveDialog({ world }: WorldProps) {
  return (
    <ActionDialog
      title="Leave this world?"
      verb="Leave for good"
      danger
      act={() => client.removeMember(world.id, player.value?.playerId ?? '')}
      onDone={() => dropWorld(world.id)}
    >
      <p>
        You give up your place in <bdi class="name">{world.name}</bdi>. The others play on.{' '}
        {!isStrangerIn(world) &&
          'With an invite you can come back to your character, unless the world runs out of new ones and somebody takes it over.'}
      </p>
    </ActionDialog>
  );
}
