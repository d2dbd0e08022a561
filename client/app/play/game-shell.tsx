import { useSignalEffect } from '@preact/signals';
import { useEffect, useLayoutEffect, useMemo } from 'preact/hooks';
import { covered } from '../../ui/dialog.tsx';
import type { Shell } from '../../ui/game-client.ts';
import { stopSounds } from '../../ui/sound.ts';
import { hasDialog, showDialog } from '../parts/dialogs.tsx';
import { toast, toastFailure } from '../parts/toasts.tsx';
import { owns } from '../player/identity.ts';
import { navigate } from '../route.ts';
import { latest } from '../saves/worlds.ts';
import { client } from '../server.ts';
import { Banners } from './banners.tsx';
import { Bar } from './bar.tsx';
import { findAnother } from './find-another.ts';
import { MenuDialog } from './menu-dialog.tsx';
import { PausePanel } from './pause-panel.tsx';
import { canSaveAndQuit, QuitDialog } from './quit-dialog.tsx';
import type { Visit, VisitProps } from './visit.ts';
import './play.css';

function listenForKeys(visit: Visit): () => void {
  const onKey = (event: KeyboardEvent) => {
    const plain = !(event.repeat || event.ctrlKey || event.metaKey || event.altKey);
    if (!plain || covered.value || event.target instanceof HTMLInputElement) return;
    // The game's own listeners may come after this one, and have the first claim.
    setTimeout(() => {
      if (event.defaultPrevented) return;
      if (event.key === 'Escape') showDialog(<MenuDialog visit={visit} />);
      if (event.key.toLowerCase() === 'p' && visit.session.may.includes('pause'))
        visit.setPaused(!visit.status.value.paused).catch(toastFailure);
    });
  };
  addEventListener('keydown', onKey);
  return () => removeEventListener('keydown', onKey);
}

/** A game's screen, with what every game has around it. */
export function GameShell({ visit }: VisitProps) {
  const game = useMemo(() => {
    const shell: Shell = {
      isOwner: owns(visit.world),
      covered,
      retry: () => visit.retryFromCheckpoint(),
      retryPoint: async () => (await client.history(visit.world.id)).find(({ retry }) => retry)?.name,
      watchFall: () => navigate(`history/${visit.world.id}/fall`),
      quit: () => (canSaveAndQuit(visit) ? showDialog(<QuitDialog visit={visit} />) : visit.quit()),
      findAnother: () => void findAnother(visit),
      toast,
    };
    return <visit.Screen session={visit.session} shell={shell} />;
  }, [visit]);
  useLayoutEffect(() => listenForKeys(visit), [visit]);
  useSignalEffect(() => {
    // Someone may land in an open world at any moment, and must not find it standing still.
    const wantsPause = hasDialog.value && !latest(visit.world).open && visit.session.may.includes('pause');
    const isAlone = visit.company.length === 0;
    if (visit.link.value !== 'closed') visit.dialogPause.follow(wantsPause, isAlone);
  });
  useEffect(() => stopSounds, []);
  useEffect(() => {
    const before = document.title;
    document.title = `${visit.world.name} · ${before}`;
    return () => {
      document.title = before;
    };
  }, [visit]);
  return (
    <>
      <main class="game">{game}</main>
      <PausePanel visit={visit} />
      <Bar visit={visit} />
      <Banners visit={visit} />
    </>
  );
}
