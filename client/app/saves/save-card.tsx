import {
  Calendar,
  Download,
  LogOut,
  Pencil,
  Play,
  RotateCcwClock,
  Timer,
  Trash2,
  Users,
} from 'lucide-static';
import type { VNode } from 'preact';
import { useEffect, useRef } from 'preact/hooks';
import type { WorldInfo } from '../../net/index.ts';
import { Icon } from '../../ui/icon.tsx';
import { Button } from '../parts/button.tsx';
import { showDialog } from '../parts/dialogs.tsx';
import { owns } from '../player/identity.ts';
import { navigate } from '../route.ts';
import { findGame } from '../server.ts';
import { ExportDialog } from './export-dialog.tsx';
import { HistoryDialog } from './history-dialog.tsx';
import { MembersDialog } from './members-dialog.tsx';
import { describe, formatMoment, formatPlaytime, listNames } from './wording.ts';
import { DeleteDialog, LeaveDialog, RenameDialog } from './world-dialogs.tsx';

export function Thumbnail({ world: { game, preview } }: { world: WorldInfo }) {
  const canvas = useRef<HTMLCanvasElement>(null);
  useEffect(() => {
    if (canvas.current && preview) findGame(game)?.drawThumbnail(canvas.current, preview);
  }, [game, preview]);
  return <canvas ref={canvas} class="thumbnail" width={480} height={270} />;
}

function Tool({ icon, label, opens }: { icon: string; label: string; opens: VNode }) {
  return <Button look="quiet" icon={icon} label={label} onClick={() => showDialog(opens)} />;
}

export function SaveCard({ world }: { world: WorldInfo }) {
  const game = findGame(world.game);
  return (
    <article class="panel save-card" aria-label={world.name}>
      <div class="save-picture">
        <Thumbnail world={world} />
        <span class="glass">{game?.title ?? world.game}</span>
        {world.live && <span class="glass live">Being played</span>}
        {world.parked && <span class="glass parked">Stopped by a fault</span>}
      </div>
      <h2>
        <bdi>{world.name}</bdi>
      </h2>
      <ul class="chips">
        {describe(world.game, world.summary).map((fact) => (
          <li key={fact}>{fact}</li>
        ))}
      </ul>
      <div class="muted save-facts">
        <p>
          <Icon svg={Calendar} label="Saved" /> {formatMoment(world.savedAt)}
        </p>
        <p>
          <Icon svg={Timer} label="Played for" /> {formatPlaytime(world.tick)}
        </p>
        <p>
          <Icon svg={Users} label="Members" /> {listNames(world.members)}
        </p>
      </div>
      {game ? (
        <Button look="primary" icon={Play} label="Continue" onClick={() => navigate(`play/${world.id}`)} />
      ) : (
        <p class="callout">This game is played on a page of its own.</p>
      )}
      <div class="save-tools">
        <Button
          look="quiet"
          icon={RotateCcwClock}
          label="History"
          onClick={() =>
            game ? navigate(`history/${world.id}`) : showDialog(<HistoryDialog world={world} />)
          }
        />
        <Tool icon={Users} label="Members" opens={<MembersDialog world={world} />} />
        {world.may.includes('export') && (
          <Tool icon={Download} label="Export" opens={<ExportDialog world={world} />} />
        )}
        {owns(world) && <Tool icon={Pencil} label="Rename" opens={<RenameDialog world={world} />} />}
        {owns(world) ? (
          <Tool icon={Trash2} label="Delete" opens={<DeleteDialog world={world} />} />
        ) : (
          <Tool icon={LogOut} label="Leave" opens={<LeaveDialog world={world} />} />
        )}
      </div>
    </article>
  );
}
