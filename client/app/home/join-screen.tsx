import { Play } from 'lucide-static';
import { useState } from 'preact/hooks';
import type { CharacterChoice, Invitation, JoinOptions } from '../../net/index.ts';
import { Button } from '../parts/button.tsx';
import { Choice, Form, Problem } from '../parts/fields.tsx';
import { useLoaded, useTask } from '../parts/tasks.ts';
import { EndScreen, joinFailure } from '../play/end-screen.tsx';
import { PlayScreen } from '../play/play-screen.tsx';
import { ensurePlayer, player, typedName } from '../player/identity.ts';
import { ProfileFields } from '../player/profile-fields.tsx';
import { client, findGame } from '../server.ts';
import { Loading, Scene } from './scene.tsx';

const DETAILS: Record<CharacterChoice['kind'], string> = {
  imported: 'Imported',
  vacated: 'Left the world',
  new: 'Start with nothing',
};

function Greeting({ invitation: { game, name, owner, member, handover } }: { invitation: Invitation }) {
  const world = <bdi class="name">{name}</bdi>;
  if (member)
    return (
      <h2>
        Who are you in <bdi>{name}</bdi>?
      </h2>
    );
  if (handover) {
    return (
      <>
        <h2>Welcome back!</h2>
        <p>
          This link makes you <bdi class="name">{handover}</bdi> in {world}, with all that they carry. Whoever
          plays them now is put out.
        </p>
      </>
    );
  }
  return (
    <>
      <h2>You are invited!</h2>
      <p>
        Join {owner ? <bdi class="name">{owner}</bdi> : 'the others'} in {world}
        {owner && findGame(game) && <span class="muted"> ({findGame(game)?.title})</span>}.
      </p>
    </>
  );
}

function JoinForm({ invitation, onAccept }: { invitation: Invitation; onAccept(character?: string): void }) {
  const { choices, member } = invitation;
  const [picked, setPicked] = useState<string>();
  const { busy, error, run } = useTask();
  const typed = typedName.value.trim().toLowerCase();
  const character =
    picked ?? choices.find(({ kind, name }) => kind === 'imported' && name?.toLowerCase() === typed)?.id;
  const accept = async () => {
    // First, so that a browser that cannot show the game takes no seat.
    await findGame(invitation.game)?.loadScreen();
    await ensurePlayer();
    onAccept(character);
  };
  return (
    <Scene>
      <Form class="panel" onSubmit={() => run(accept)}>
        <Greeting invitation={invitation} />
        {!member && <ProfileFields />}
        {choices.length > 0 && (
          <Choice
            label={
              choices.some(({ kind }) => kind === 'new')
                ? 'Your character'
                : 'There is no new character left. Take over'
            }
            values={choices.map(({ id, name = 'Someone new', kind }) => ({
              value: id,
              label: name,
              detail: DETAILS[kind],
            }))}
            chosen={character}
            onChoose={setPicked}
            many
          />
        )}
        <Button look="primary big" icon={Play} label="Play" busy={busy} />
        <Problem error={error} />
      </Form>
    </Scene>
  );
}

/** Where an invite leads, and where the importer of a world chooses a character. */
export function JoinScreen({ worldId, invite }: { worldId: string; invite?: string }) {
  const { value: invitation, error } = useLoaded(async () => {
    const found = await client.invitation(worldId, invite);
    // Someone who has lost their browser's data would otherwise rename their character by accident.
    if (found.handover && !player.value) typedName.value = found.handover;
    return found;
  });
  const [accepted, setAccepted] = useState<JoinOptions>();
  if (error) return <EndScreen worldId={worldId} {...joinFailure(error, { invite })} />;
  if (!invitation) return <Loading />;
  if (accepted) return <PlayScreen worldId={worldId} joining={accepted} />;
  if (invitation.member && invitation.choices.length === 0)
    return <PlayScreen worldId={worldId} joining={{}} />;
  return <JoinForm invitation={invitation} onAccept={(character) => setAccepted({ invite, character })} />;
}
