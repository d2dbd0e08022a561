import { ArrowLeft, Plus, Upload } from 'lucide-static';

import islandPicture from '../home/island.svg';
import { NewWorldDialog } from '../home/new-world.tsx';
import { Backdrop } from '../home/scene.tsx';
import { Button } from '../parts/button.tsx';
import { showDialog } from '../parts/dialogs.tsx';
import { Problem } from '../parts/fields.tsx';
import { useLoaded, useRepeat } from '../parts/tasks.ts';
import { navigate } from '../route.ts';
import { canImport } from '../server.ts';
import { DropTarget, PickSaveDialog } from './import.tsx';
import { SaveCard } from './save-card.tsx';
import { refreshWorlds, worlds } from './worlds.ts';
import './saves.css';

export function SavesScreen() {
  const { value: listed, error, reload } = useLoaded(refreshWorlds);
  // A card goes stale only while its world is being played.
  useRepeat(
    worlds.value.some(({ live }) => live),
    reload,
  );
  return (
    <>
      <Backdrop />
      <main class="saves stack">
        <header class="row">
          <Button look="square" icon={ArrowLeft} label="Back" onClick={() => navigate('')} />
          <h1>Saved worlds</h1>
          {canImport.value && (
            <Button icon={Upload} label="Import" onClick={() => showDialog(<PickSaveDialog />)} />
          )}
          <Button
            look="primary"
            icon={Plus}
            label="New world"
            onClick={() => showDialog(<NewWorldDialog />)}
          />
        </header>
        {error && (
          <div class="panel stack">
            <Problem error={error} />
            <Button label="Try again" onClick={reload} />
          </div>
        )}
        {listed && worlds.value.length === 0 && (
          <section class="panel stack saves-empty">
            <img src={islandPicture} alt="" width={250} height={200} />
            <h2>No worlds yet</h2>
            <p>Every world that you start or join is saved here as you play.</p>
            {canImport.value && (
              <p class="muted">Have a save already? Drop its file, folder or zip on this page.</p>
            )}
          </section>
        )}
        <div class="save-cards">
          {listed && worlds.value.map((world) => <SaveCard key={world.id} world={world} />)}
        </div>
      </main>
      {canImport.value && <DropTarget />}
    </>
  );
}
