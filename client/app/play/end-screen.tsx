import { useEffect } from 'preact/hooks';
import type { JoinOptions } from '../../net/index.ts';
import { Message } from '../home/scene.tsx';
import { Button } from '../parts/button.tsx';
import { closeAllDialogs, showDialog } from '../parts/dialogs.tsx';
import { Problem } from '../parts/fields.tsx';
import { type Failure, useLoaded, useTask } from '../parts/tasks.ts';
import { owns } from '../player/identity.ts';
import { navigate } from '../route.ts';
import { HistoryDialog } from '../saves/history-dialog.tsx';
import { refreshWorlds } from '../saves/worlds.ts';
import { client } from '../server.ts';

interface Ending {
  title: string;
  text: string;
  /** The label of a button that joins again, where that can help. */
  again?: string;
  /** The server's own words add something. */
  detailed?: boolean;
  /** An earlier save may still open. */
  rollback?: boolean;
}

const FAULT = { again: 'Try again', detailed: true };
const UNKNOWN: Ending = {
  title: 'The world did not open',
  text: 'Nothing that was saved is lost.',
  ...FAULT,
};
const DAMAGED: Ending = {
  title: 'This save is damaged',
  text: 'It has been left as it is. The owner can roll back to an earlier save in the history.',
  rollback: true,
  ...FAULT,
};
const NO_ENTRY: Ending = {
  title: 'This world is not open to you',
  text: 'It was deleted, you are not a member, or your seat among strangers went to another. A friend in it can send you the link from their Invite button.',
};

const ENDINGS: Record<string, Ending> = {
  replaced: {
    title: 'You are playing somewhere else',
    text: 'Your character has moved to another tab or device.',
    again: 'Play here',
  },
  removed: {
    title: 'You are no longer in this world',
    text: 'You were removed or voted out, your seat was freed while you were idle, or your character was handed over.',
  },
  closed: {
    title: 'This world takes no newcomers now',
    text: 'Quick play can find you another.',
    detailed: true,
  },
  no_quick_play: {
    title: 'Quick play found you no world',
    text: 'You can still start one of your own.',
    ...FAULT,
  },
  watch_ended: {
    title: 'This watch link does not work any more',
    text: "The world's owner has ended it, or the world is gone.",
  },
  no_webgl: {
    title: 'This browser cannot draw the game',
    text: 'It lacks something that the game needs.',
    ...FAULT,
  },
  kicked: {
    title: 'You were disconnected',
    text: "The server's operator did this. Your play is saved.",
    again: 'Join again',
  },
  banned: { title: 'You cannot play here', text: 'Only the operator can change that.', detailed: true },
  bad_invite: {
    title: 'This invite does not work',
    text: 'It was replaced, used up or cut short, or the world is gone. Ask your friend for a new link.',
  },
  conflict: { title: 'This link is not for you', text: 'It has not been used up.', detailed: true },
  character_taken: {
    title: 'That character is taken',
    text: 'Somebody else chose it first.',
    again: 'Choose again',
  },
  not_found: NO_ENTRY,
  forbidden: NO_ENTRY,
  unauthorized: {
    title: 'This server does not know you any more',
    text: "The world's owner can hand you your character back with a link.",
  },
  world_full: {
    title: 'This world is full',
    text: 'Absent friends keep their places. The owner can remove a member, or hand you a character.',
    again: 'Try again',
  },
  server_full: { title: 'The server is full', text: 'There may be room in a moment.', again: 'Try again' },
  parked: {
    title: 'This world was stopped',
    text: 'It has been set aside, and nothing that was saved is lost.',
    rollback: true,
    ...FAULT,
  },
  save_too_new: {
    title: 'This save is from a newer version',
    text: 'It is untouched, and will open once this server is updated.',
    ...FAULT,
  },
  save_damaged: DAMAGED,
  save_cut: DAMAGED,
  save_empty: DAMAGED,
  save_foreign: DAMAGED,
  save_invalid: { ...DAMAGED, title: 'This save does not fit the game' },
  crashed: {
    title: 'The game could not be shown',
    text: 'Nothing that was saved is lost.',
    ...FAULT,
  },
};

/** The ending for a join that failed. Some codes mean more when it is known what was asked for. */
export function joinFailure({ code, message }: Failure, { invite, character }: JoinOptions = {}) {
  if (invite && (code === 'not_found' || code === 'forbidden')) return { code: 'bad_invite', message };
  return { code: character && code === 'conflict' ? 'character_taken' : code, message };
}

/** Says why a world did not open, or closed. */
export function EndScreen({
  worldId,
  code = '',
  message,
}: {
  worldId: string;
  code?: string;
  message: string;
}) {
  const { title, text, again, detailed, rollback } = ENDINGS[code] ?? UNKNOWN;
  const owned = useLoaded(refreshWorlds).value?.find((world) => world.id === worldId && owns(world));
  const { busy, error, run } = useTask();
  useEffect(closeAllDialogs, []);
  const joinAgain = async () => {
    if (owned?.parked) await client.changeWorld(worldId, { parked: false });
    // A fresh page also mends a game whose files an update has replaced.
    location.reload();
  };
  return (
    <Message title={title} text={text} detail={detailed ? message : undefined}>
      <Problem error={error} />
      {again && <Button look="primary" label={again} busy={busy} onClick={() => run(joinAgain)} />}
      {rollback && owned && (
        <Button label="History" onClick={() => showDialog(<HistoryDialog world={owned} />)} />
      )}
      <Button look={again ? '' : 'primary'} label="Back to the start" onClick={() => navigate('')} />
    </Message>
  );
}
