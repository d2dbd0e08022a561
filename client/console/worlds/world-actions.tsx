import { REASON_LENGTH, type WorldDetail } from '../../../shared/protocol/console.ts';
import { worldWarnings } from '../../../shared/protocol/console-wording.ts';
import type { HistoryEntry } from '../../../shared/protocol/http.ts';
import { processName } from '../overview/processes.tsx';
import { ActionButton } from '../parts/actions.tsx';
import { timeOf } from '../parts/format.ts';
import { linkTo } from '../route.ts';
import { api, lastAnswer } from '../server.ts';

function MoveButton({ id, name, processId }: WorldDetail) {
  const others =
    lastAnswer.value?.info.processes.filter((other) => other.id !== processId && other.state === 'open') ??
    [];
  if (others.length === 0) return null;
  const options = others.map((other) => ({
    value: other.id,
    label: `${processName(other)}, ${other.rooms} rooms`,
  }));
  return (
    <ActionButton
      verb="Move"
      title="Move this world?"
      subject={name}
      text="Its players follow by themselves, after a short pause."
      choice={{ label: 'To', options: [{ value: '', label: 'The least loaded process' }, ...options] }}
      run={async (to) => `The world is now in process ${(await api.move(id, to)).processId}.`}
    />
  );
}

export function WorldActions(world: WorldDetail) {
  const { id, name: subject, state } = world;
  const leave = () => location.replace(linkTo('stored'));
  return (
    <>
      {state === 'live' && world.canMove && <MoveButton {...world} />}
      {state === 'parked' ? (
        <ActionButton
          verb="Unpark"
          title="Unpark this world?"
          subject={subject}
          text="Its players can open it again."
          run={() => api.unpark(id).then(() => 'The world is no longer parked.')}
        />
      ) : (
        <ActionButton
          verb="Park"
          title="Park this world?"
          subject={subject}
          text={worldWarnings.park(world)}
          field={{ label: 'Reason, which its players see (optional)', maxLength: REASON_LENGTH }}
          run={(reason) => api.park(id, reason).then(() => 'The world is parked.')}
        />
      )}
      {state === 'live' && (
        <ActionButton
          verb="Close"
          title="Close this world?"
          subject={subject}
          text={worldWarnings.close(world)}
          isDangerous={world.endsWhenClosed}
          run={async () => {
            await api.close(id);
            if (world.endsWhenClosed) leave();
            return 'The world is closed.';
          }}
        />
      )}
      <ActionButton
        verb="Delete"
        title="Delete this world?"
        subject={subject}
        text={worldWarnings.delete(world)}
        isDangerous
        run={async () => {
          await api.delete(id);
          leave();
          return 'The world is deleted.';
        }}
      />
    </>
  );
}

export const RollBackButton = ({ world, save }: { world: WorldDetail; save: HistoryEntry }) => (
  <ActionButton
    verb="Roll back"
    title={`Go back to revision ${save.revision}?`}
    subject={world.name}
    text={`It goes back to ${timeOf(save.savedAt)}. ${worldWarnings.rollback(world)}`}
    run={() =>
      api.rollBack(world.id, save.revision).then(() => `The world is back at revision ${save.revision}.`)
    }
  />
);
