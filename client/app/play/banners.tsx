import { TriangleAlert, X } from 'lucide-static';
import type { Notice } from '../../net/index.ts';
import { Icon } from '../../ui/icon.tsx';
import { Button, Spinner } from '../parts/button.tsx';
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

export function Banners({ visit: { link, status, notices } }: VisitProps) {
  const dismiss = (notice: Notice) => {
    notices.value = notices.value.filter((each) => each !== notice);
  };
  return (
    <div class="banners" role="alert">
      {link.value === 'rejoining' && <Waiting title="Reconnecting…" text="Your game is safe." />}
      {link.value === 'connected' && status.value.waitingForStore && (
        <Waiting title="The server cannot save right now." text="Play is held, and goes on by itself." />
      )}
      {notices.value.map((notice) => (
        <div key={notice.message} class="banner">
          <Icon svg={TriangleAlert} />
          <p>{notice.message}</p>
          <Button look="small quiet square" icon={X} label="Dismiss" onClick={() => dismiss(notice)} />
        </div>
      ))}
    </div>
  );
}
