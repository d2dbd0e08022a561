import { useSignal } from '@preact/signals';
import { useState } from 'preact/hooks';
import { limits } from '../../../shared/protocol/limits.ts';
import type { Json } from '../../net/index.ts';
import { Dialog } from '../../ui/dialog.tsx';
import type { GameClient } from '../../ui/game-client.ts';
import { Button } from '../parts/button.tsx';
import { closeDialog } from '../parts/dialogs.tsx';
import { Choice, Form, Problem, TextField } from '../parts/fields.tsx';
import { useTask } from '../parts/tasks.ts';
import { withCreateKey } from '../player/create-key.tsx';
import { ensurePlayer, player } from '../player/identity.ts';
import { navigate } from '../route.ts';
import { worlds } from '../saves/worlds.ts';
import { client, hostedGames } from '../server.ts';

type Options = Record<string, Json>;

const defaultOptions = (game: GameClient): Options =>
  Object.fromEntries(
    game.options.map(({ key, values, initial }) => [key, initial ?? values[0]?.value ?? null]),
  );

function unusedName(game: GameClient): string {
  const stem = `${player.value?.name}'s ${game.title.toLowerCase()}`;
  const taken = new Set(worlds.value.map(({ name }) => name));
  let name = stem;
  for (let number = 2; taken.has(name); number++) name = `${stem} ${number}`;
  return name.slice(0, limits.worldNameLength);
}

export async function startWorld(game: GameClient, options = defaultOptions(game), name = ''): Promise<void> {
  // First, so that a browser that cannot show the game makes no world.
  await game.loadScreen();
  await ensurePlayer();
  const world = { game: game.id, name: name.trim() || unusedName(game), options };
  const { id } = await withCreateKey(() => client.createWorld(world));
  navigate(`play/${id}`);
}

export function NewWorldDialog() {
  const games = hostedGames.value;
  const [game, setGame] = useState(games[0] as GameClient);
  const [options, setOptions] = useState(defaultOptions(game));
  const name = useSignal('');
  const { busy, error, run } = useTask();
  const chooseGame = (chosen: GameClient) => {
    setGame(chosen);
    setOptions(defaultOptions(chosen));
  };
  return (
    <Dialog title="New world" onClose={closeDialog}>
      <Form onSubmit={() => run(() => startWorld(game, options, name.value))}>
        <Choice<GameClient>
          label="Game"
          values={games.map((each) => ({ value: each, label: each.title, detail: each.tagline }))}
          chosen={game}
          onChoose={chooseGame}
        />
        {game.options.map(({ key, label, values }) => (
          <Choice
            key={`${game.id} ${key}`}
            label={label}
            values={values}
            chosen={options[key] ?? null}
            onChoose={(value) => setOptions({ ...options, [key]: value })}
          />
        ))}
        <TextField label="World name (optional)" text={name} maxLength={limits.worldNameLength} />
        <Problem error={error} />
        <Button look="primary big" label="Start" busy={busy} />
      </Form>
    </Dialog>
  );
}
