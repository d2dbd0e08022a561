import { computed } from '@preact/signals';
import { ArrowLeft, Info, List } from 'lucide-static';
import { useEffect, useErrorBoundary, useMemo, useState } from 'preact/hooks';
import type { HistoryEntry, WorldInfo } from '../../net/index.ts';
import { covered } from '../../ui/dialog.tsx';
import { Icon } from '../../ui/icon.tsx';
import { stopSounds } from '../../ui/sound.ts';
import { Loading, Message } from '../home/scene.tsx';
import { Button, Spinner } from '../parts/button.tsx';
import { closeDialog, showDialog } from '../parts/dialogs.tsx';
import type { Failure } from '../parts/tasks.ts';
import { toastFailure } from '../parts/toasts.tsx';
import { Announcement } from '../play/banners.tsx';
import { navigate } from '../route.ts';
import { HistoryDialog } from '../saves/history-dialog.tsx';
import { refreshWorld } from '../saves/worlds.ts';
import { Controls } from './controls.tsx';
import { LookingBack, type LookProps } from './looking-back.ts';
import './timeline.css';

/** Friends may be playing on meanwhile. */
const REFRESH_MS = 10_000;

function Notice({ look }: LookProps) {
  const message = useMemo(() => computed(() => look.playback.value.notice?.message), [look]).value;
  return (
    <div class="banners" role="status">
      {look.link.value === 'rejoining' && (
        <div class="banner">
          <Spinner />
          <p>Reconnecting…</p>
        </div>
      )}
      <Announcement session={look.session} />
      {message && (
        <div class="banner">
          <Icon svg={Info} />
          <p>{message}</p>
        </div>
      )}
    </div>
  );
}

function showSaves(look: LookingBack): void {
  const { id } = look.world;
  const onWatch = ({ revision, kind }: HistoryEntry) => {
    const mark = look.scale.peek().timeline.marks.find((each) => each.revision === revision);
    if (!mark || kind === 'kept') return navigate(`history/${id}/${revision}`);
    closeDialog();
    look.goToMark(mark);
  };
  const onChange = async () => {
    await look.refresh().catch(toastFailure);
    if (look.newestSave) look.goToMark(look.newestSave);
  };
  void look.pause();
  showDialog(
    <HistoryDialog
      world={look.world}
      liveTick={() => look.presentTick}
      onWatch={onWatch}
      onChange={onChange}
    />,
  );
}

function Replay({ look, back }: LookProps & { back(): void }) {
  const game = useMemo(
    () => <look.Screen session={look.session} covered={covered} speed={look.speed} />,
    [look],
  );
  useEffect(() => {
    const onKey = (event: KeyboardEvent) => {
      if (covered.value || event.repeat || event.defaultPrevented) return;
      if (event.key === 'Escape') back();
      if (event.key !== ' ' || event.target instanceof HTMLButtonElement) return;
      event.preventDefault();
      void look.togglePlay();
    };
    addEventListener('keydown', onKey);
    const timer = setInterval(() => document.hidden || look.refresh().catch(() => {}), REFRESH_MS);
    return () => {
      removeEventListener('keydown', onKey);
      clearInterval(timer);
      stopSounds();
    };
  }, [look]);
  return (
    <main class="timeline">
      <div class="timeline-picture">{game}</div>
      <Controls look={look} />
      <nav class="bar" aria-label="History">
        <Button icon={List} label="Saves" onClick={() => showSaves(look)} />
        <Button icon={ArrowLeft} label="Back" onClick={back} />
      </nav>
      <Notice look={look} />
    </main>
  );
}

/** `from` is `playing` or `fall` for a player who came from the game, or a revision to begin at. */
export function TimelineScreen({ worldId, from = '' }: { worldId: string; from?: string }) {
  const [world, setWorld] = useState<WorldInfo>();
  const [look, setLook] = useState<LookingBack>();
  const [failure, setFailure] = useState<Failure>();
  const [crash] = useErrorBoundary((error) => {
    look?.session.leave();
    reportError(error);
  });
  useEffect(() => {
    const opening = from === 'fall' ? from : /^\d+$/.test(from) ? Number(from) : undefined;
    const beginning = refreshWorld(worldId).then((found) => {
      setWorld(found);
      return LookingBack.begin(found, opening);
    });
    beginning.then(setLook, setFailure);
    return () =>
      void beginning.then(
        (begun) => begun.session.leave(),
        () => {},
      );
  }, [worldId, from]);

  const back = () => navigate(from === 'playing' || from === 'fall' ? `play/${worldId}` : 'worlds');
  const problem = crash ?? failure ?? (look?.link.value === 'closed' ? look.session.closedBy : undefined);
  if (!problem) return look ? <Replay look={look} back={back} /> : <Loading text="Looking back…" />;
  return (
    <Message title="The replay cannot be shown" text={problem.message}>
      <Button look="primary" label="Try again" onClick={() => location.reload()} />
      {world && <Button label="Saves" onClick={() => showDialog(<HistoryDialog world={world} />)} />}
      <Button label="Back" onClick={back} />
    </Message>
  );
}
