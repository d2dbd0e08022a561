import { FileUp, FolderUp, Play, Upload } from 'lucide-static';
import { useLayoutEffect, useRef, useState } from 'preact/hooks';
import { isOutcomeUnknown } from '../../../shared/net/api.ts';
import { Dialog } from '../../ui/dialog.tsx';
import { Icon } from '../../ui/icon.tsx';
import { Button, Spinner } from '../parts/button.tsx';
import { closeAllDialogs, closeDialog, showDialog } from '../parts/dialogs.tsx';
import { Notes, Problem } from '../parts/fields.tsx';
import { useLoaded } from '../parts/tasks.ts';
import { withCreateKey } from '../player/create-key.tsx';
import { ensurePlayer } from '../player/identity.ts';
import { navigate } from '../route.ts';
import { client } from '../server.ts';
import { type Chosen, droppedFiles, packUpload, pickedFiles } from './upload.ts';
import { describe } from './wording.ts';
import { noteWorld } from './worlds.ts';

function ImportDialog({ chosen }: { chosen: Chosen }) {
  // A dropped folder can be walked only once, so a second try sends what the first packed.
  const upload = useRef<ReturnType<typeof packUpload>>(undefined);
  const [inDoubt, setInDoubt] = useState(false);
  const {
    value: world,
    error,
    busy,
    reload,
  } = useLoaded(async () => {
    upload.current ??= packUpload(chosen);
    const { bytes, fileName } = await upload.current;
    await ensurePlayer();
    const send = () => client.importWorld(bytes, fileName);
    // Sending it again makes no second world, and so finds out what became of the first try.
    const sendOrAskAgain = () =>
      send().catch((failure) => {
        if (!isOutcomeUnknown(failure)) throw failure;
        setInDoubt(true);
        return send();
      });
    const imported = await withCreateKey(sendOrAskAgain);
    noteWorld(imported);
    return imported;
  });
  if (!world && !error) {
    return (
      <Dialog title="Importing" onClose={closeDialog}>
        <Spinner />
      </Dialog>
    );
  }
  if (!world) {
    return (
      <Dialog
        title={inDoubt ? 'The import got no clear answer' : 'That could not be imported'}
        onClose={closeDialog}
      >
        <Problem error={error} />
        <p class="muted">
          {inDoubt
            ? 'The world may have been made. Trying again makes no second one.'
            : 'No world was made, and your file is unchanged.'}
        </p>
        {(inDoubt || isOutcomeUnknown(error)) && (
          <Button look="primary" label="Try again" busy={busy} onClick={reload} />
        )}
      </Dialog>
    );
  }
  return (
    <Dialog title="Imported" onClose={closeDialog} wide={world.notes.length > 0}>
      <p>
        <bdi class="name">{world.name}</bdi> is now one of your worlds.
      </p>
      <p class="muted">{describe(world.game, world.summary).join(' · ')}</p>
      <Notes heading="What the import assumed or changed" notes={world.notes} />
      <div class="dialog-actions">
        <Button label="Later" onClick={closeDialog} />
        <Button look="primary" icon={Play} label="Play it now" onClick={() => navigate(`play/${world.id}`)} />
      </div>
    </Dialog>
  );
}

function startImport(chosen: Chosen): void {
  closeAllDialogs();
  showDialog(<ImportDialog chosen={chosen} />);
}

function Picker({ label, icon, folder }: { label: string; icon: string; folder?: boolean }) {
  const input = useRef<HTMLInputElement>(null);
  const pick = () => {
    if (!input.current) return;
    input.current.webkitdirectory = Boolean(folder);
    input.current.click();
  };
  return (
    <>
      <Button icon={icon} label={label} onClick={pick} />
      <input
        ref={input}
        type="file"
        hidden
        onChange={({ currentTarget: { files } }) => files && startImport(pickedFiles(files))}
      />
    </>
  );
}

export function PickSaveDialog() {
  return (
    <Dialog title="Import a save" onClose={closeDialog}>
      <p>
        Bring an exported world (<code>.tide</code> or <code>.json</code>), an arcade <code>.dat</code> file,
        or an Atlantis Sinks save as a folder or zip. It becomes a new world.
      </p>
      <Picker icon={FileUp} label="Choose a file or zip" />
      <Picker icon={FolderUp} label="Choose a folder" folder />
      <p class="muted">You can also drop it anywhere on this page.</p>
    </Dialog>
  );
}

/** While this is on the page, the whole window takes dropped saves. */
export function DropTarget() {
  const [hovering, setHovering] = useState(false);
  useLayoutEffect(() => {
    const listening = new AbortController();
    const onDrag = (event: DragEvent) => {
      if (!event.dataTransfer?.types.includes('Files')) return;
      event.preventDefault();
      setHovering(event.type === 'dragover');
      if (event.type === 'drop') startImport(droppedFiles(event.dataTransfer));
    };
    for (const type of ['dragover', 'dragleave', 'drop'] as const) {
      addEventListener(type, onDrag, { signal: listening.signal });
    }
    return () => listening.abort();
  }, []);
  return hovering ? (
    <p class="drop-target">
      <Icon svg={Upload} /> Drop to import
    </p>
  ) : null;
}
