import { FolderOpen, Play, Plus, Settings, Users } from 'lucide-static';
import { useEffect } from 'preact/hooks';
import type { WorldInfo } from '../../net/index.ts';
import { Button } from '../parts/button.tsx';
import { showDialog } from '../parts/dialogs.tsx';
import { Form, Problem } from '../parts/fields.tsx';
import { useLoaded, useTask } from '../parts/tasks.ts';
import { ensurePlayer, forgotten, isVisitorIn } from '../player/identity.ts';
import { ProfileFields } from '../player/profile-fields.tsx';
import { SettingsDialog } from '../player/settings-dialog.tsx';
import { navigate } from '../route.ts';
import { DropTarget } from '../saves/import.tsx';
import { Thumbnail } from '../saves/save-card.tsx';
import { describe, formatMoment } from '../saves/wording.ts';
import { refreshWorlds, worlds } from '../saves/worlds.ts';
import { canImport, findGame, hasQuickPlay, hostedGames } from '../server.ts';
import { NewWorldDialog, startWorld } from './new-world.tsx';
import { Loading, Message, Scene } from './scene.tsx';

function LastWorld({ world }: { world: WorldInfo }) {
  return (
    <div class="last-world">
      <Thumbnail world={world} />
      <div>
        <h2>
          <bdi>{world.name}</bdi>
        </h2>
        <p class="muted">{describe(world.game, world.summary)[0]}</p>
        <p class="muted">{world.live ? 'Being played now' : formatMoment(world.savedAt)}</p>
      </div>
    </div>
  );
}

/** A visitor's world waits for its hosts, and one with no owner that has closed is over, or nearly. */
const canContinue = (world: WorldInfo) =>
  findGame(world.game) && !isVisitorIn(world) && !(world.open && !world.ownerId && world.closed);

export function TitleScreen() {
  const listing = useLoaded(refreshWorlds);
  const { busy, error, run } = useTask();
  const last = worlds.value.find(canContinue);
  const quickGame = hostedGames.value.find(({ id }) => hasQuickPlay(id));
  const game = last ? findGame(last.game) : hostedGames.value[0];
  // The game downloads while the player reads. If that fails, joining says so.
  useEffect(() => {
    if (listing.value) game?.loadScreen().catch(() => {});
  }, [listing.value, game]);

  if (!game) {
    return (
      <Message title="No game to show" text="This server hosts only games that have their own page.">
        {null}
      </Message>
    );
  }
  if (listing.error) {
    return (
      <Message title="Your worlds could not be listed" text={listing.error.message}>
        <Button look="primary" label="Try again" onClick={listing.reload} />
      </Message>
    );
  }
  if (!listing.value) return <Loading />;

  const start = async () => {
    if (!last) return startWorld(game);
    await ensurePlayer();
    navigate(`play/${last.id}`);
  };
  const startButton = (
    <Button look="primary big" icon={Play} label={last ? 'Continue' : 'Play'} busy={busy} />
  );
  return (
    <Scene>
      <Form class="panel" onSubmit={() => run(start)}>
        {forgotten.value && (
          <p class="callout">
            This server does not know you any more, so you start afresh. If a world of yours is still here,
            its owner can hand you your character back.
          </p>
        )}
        {last && <LastWorld world={last} />}
        {last && startButton}
        <ProfileFields />
        {!last && startButton}
        {quickGame && (
          <div class="quick-play">
            <Button icon={Users} label="Quick play" onClick={() => navigate(`quick/${quickGame.id}`)} />
            <span class="muted">with whoever is here</span>
          </div>
        )}
        <Problem error={error} />
        <div class="title-links">
          <Button look="small" icon={Plus} label="New world" onClick={() => showDialog(<NewWorldDialog />)} />
          <Button look="small" icon={FolderOpen} label="Saved worlds" onClick={() => navigate('worlds')} />
          <Button
            look="small square"
            icon={Settings}
            label="Settings"
            onClick={() => showDialog(<SettingsDialog />)}
          />
        </div>
      </Form>
      {canImport.value && <DropTarget />}
    </Scene>
  );
}
