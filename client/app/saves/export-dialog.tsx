import { Download } from 'lucide-static';
import { useState } from 'preact/hooks';
import type { Export } from '../../net/index.ts';
import { Dialog } from '../../ui/dialog.tsx';
import { Button } from '../parts/button.tsx';
import { closeDialog } from '../parts/dialogs.tsx';
import { Notes, Problem } from '../parts/fields.tsx';
import { useTask } from '../parts/tasks.ts';
import { client, serverInfo } from '../server.ts';
import type { WorldProps } from './world-dialogs.tsx';

/** A browser may ask where to put the file before it reads the URL. */
const URL_LIFETIME_MS = 60_000;

function download({ bytes, fileName }: Export): void {
  const href = URL.createObjectURL(new Blob([bytes], { type: 'application/octet-stream' }));
  Object.assign(document.createElement('a'), { href, download: fileName }).click();
  setTimeout(() => URL.revokeObjectURL(href), URL_LIFETIME_MS);
}

export function ExportDialog({ world }: WorldProps) {
  const [exported, setExported] = useState<Export>();
  const { error, run } = useTask();
  const formats = serverInfo.value.games.find(({ id }) => id === world.game)?.formats ?? [];
  const exportAs = async (format: string) => {
    setExported(undefined);
    const file = await client.exportWorld(world.id, format);
    download(file);
    setExported(file);
  };
  return (
    <Dialog title="Export" onClose={closeDialog}>
      <p>
        Download <bdi class="name">{world.name}</bdi> as it is now, to keep or to import on another server. A{' '}
        <code>.tide</code> or <code>.json</code> file also holds its named saves, but not the rest of its
        history.
      </p>
      {formats.map(({ id, title }, index) => (
        <Button
          key={id}
          look={index ? '' : 'primary'}
          icon={Download}
          label={title}
          onClick={() => run(() => exportAs(id))}
        />
      ))}
      <Problem error={error} />
      {exported && (
        <div class="stack" role="status">
          <p>
            Downloaded <bdi class="name">{exported.fileName}</bdi>.
          </p>
          <Notes heading="What this file does not hold" notes={exported.notes} />
        </div>
      )}
    </Dialog>
  );
}
