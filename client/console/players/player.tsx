import { type PlayerDetail, REASON_LENGTH } from '../../../shared/protocol/console.ts';
import { playerWarnings } from '../../../shared/protocol/console-wording.ts';
import { ActionButton, reached } from '../parts/actions.tsx';
import { timeOf } from '../parts/format.ts';
import { Heading, Loaded, Problem, Silence, Text } from '../parts/parts.tsx';
import { useQuery } from '../parts/queries.ts';
import { api } from '../server.ts';
import { WorldRows } from '../worlds/world-rows.tsx';
import { PlayerState } from './players.tsx';

function Sanctions(player: PlayerDetail) {
  const { id, name: subject, ban } = player;
  return (
    <>
      {ban ? (
        <ActionButton
          verb="Lift ban"
          title="Lift this ban?"
          subject={subject}
          text="They can play again."
          run={() => api.unban(id).then(() => 'The ban is lifted.')}
        />
      ) : (
        <ActionButton
          verb="Ban"
          title="Ban this player?"
          subject={subject}
          text={playerWarnings.ban(player)}
          field={{ label: 'Reason, which they see (optional)', maxLength: REASON_LENGTH }}
          isDangerous
          run={async (reason) => reached('Banned', await api.ban(id, reason))}
        />
      )}
      <ActionButton
        verb="Revoke token"
        title="Revoke this player's token?"
        subject={subject}
        text={playerWarnings.revoke(player)}
        isDangerous
        run={async () => reached('Revoked', await api.revoke(id))}
      />
    </>
  );
}

function Shown(player: PlayerDetail) {
  const { id, name, kind, account, createdAt, ban, revokedAt, playingIn, worlds } = player;
  const note = (
    <>
      {kind} {account && <Text text={account} />} · <code>{id}</code>
      {createdAt && ` · first seen ${timeOf(createdAt)}`}
      {revokedAt && ` · token revoked ${timeOf(revokedAt)}`}
    </>
  );
  return (
    <>
      <Heading title={name} badge={<PlayerState {...player} />} note={note}>
        {playingIn.length > 0 && (
          <ActionButton
            verb="Kick"
            title="Kick this player?"
            subject={name}
            text={playerWarnings.kick()}
            run={async () => reached('Kicked', await api.kick(id))}
          />
        )}
        {kind !== 'session' && <Sanctions {...player} />}
      </Heading>
      <Problem
        tone="warn"
        text={ban && `Banned on ${timeOf(ban.at)}${ban.reason ? `: ${ban.reason}` : ''}`}
      />
      <Silence {...player} />
      <section class="card">
        <h2>Worlds</h2>
        <WorldRows rows={worlds} empty="They are in no world." />
      </section>
    </>
  );
}

export function Player({ id }: { id: string }) {
  const player = useQuery(() => api.player(id), [id], { isRepeated: true });
  return <Loaded query={player}>{(value) => <Shown {...value} />}</Loaded>;
}
