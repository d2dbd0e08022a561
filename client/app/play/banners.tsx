import { Megaphone, RotateCcw, TriangleAlert, X } from 'lucide-static';
import { useEffect, useRef, useState } from 'preact/hooks';
import type { Notice, Session } from '../../net/index.ts';
import { Icon } from '../../ui/icon.tsx';
import { Button, Spinner } from '../parts/button.tsx';
import { hasDialog } from '../parts/dialogs.tsx';
import { useRepeat } from '../parts/tasks.ts';
import type { VisitProps } from './visit.ts';

function Waiting({ title, text }: { title: string; text: string }) {
  return (
    <div class="banner">
      <Spinner />
      <p>
        <strong>{title}</strong> {text}
      </p>
    </div>
  );
}

export const Reconnecting = () => <Waiting title="Reconnecting…" text="The page joins again by itself." />;

/** How many of `useRepeat`'s two-second rounds the word of a rollback stays in plain sight. Every retry brings one. */
const ROLLBACK_ROUNDS = 8;

const icons: Partial<Record<Notice['code'], string>> = { rolled_back: RotateCcw, announcement: Megaphone };

function NoticeBanner({ notice, dismiss }: { notice: Notice; dismiss(): void }) {
  const isRollback = notice.code === 'rolled_back';
  const rounds = useRef(0);
  // A second rollback to the same save is another notice with the same words.
  useEffect(() => {
    rounds.current = 0;
  }, [notice]);
  useRepeat(isRollback && !hasDialog.value, () => ++rounds.current >= ROLLBACK_ROUNDS && dismiss());
  return (
    <div class="banner">
      <Icon svg={icons[notice.code] ?? TriangleAlert} />
      <p>
        {notice.code === 'announcement' && <strong>From the operator: </strong>}
        {notice.message}
      </p>
      <Button look="small quiet square" icon={X} label="Dismiss" onClick={dismiss} />
    </div>
  );
}

/** For a screen that shows no other notice. */
export function Announcement({ session }: { session: Pick<Session, 'on'> }) {
  const [shown, setShown] = useState<Notice>();
  useEffect(
    () => session.on('notice', (notice) => notice.code === 'announcement' && setShown(notice)),
    [session],
  );
  return shown ? <NoticeBanner notice={shown} dismiss={() => setShown(undefined)} /> : null;
}

export function Banners({ visit }: VisitProps) {
  const { link, status, notices } = visit;
  return (
    <div class="banners" role="alert">
      {link.value === 'rejoining' && <Reconnecting />}
      {link.value === 'connected' && status.value.waitingForStore && (
        <Waiting title="The server cannot save right now." text="Play is held, and goes on by itself." />
      )}
      {link.value === 'connected' && status.value.slowed && (
        <Waiting
          title="This world is slowed."
          text="It asks more of the server than its share. No play is lost."
        />
      )}
      {notices.value.map((notice) => (
        <NoticeBanner key={notice.message} notice={notice} dismiss={() => visit.dropNotice(notice.code)} />
      ))}
    </div>
  );
}
