import { computed } from '@preact/signals';
import { render } from 'preact';
import { TidekeepClient } from '../net/index.ts';
import { openDialogs } from '../ui/dialog.tsx';
import type { GameClient } from '../ui/game-client.ts';
import { gameClients } from './games.ts';

const root = document.getElementById('app') as HTMLElement;

async function play(game: GameClient) {
  const client = new TidekeepClient({ url: new URL('.', location.href).href });
  await client.createPlayer('Guest');
  const { id } = await client.createWorld({ game: game.id });
  const [session, Screen] = await Promise.all([client.join(id), game.loadScreen()]);
  const covered = computed(() => openDialogs.value > 0);
  const shell = { isOwner: true, covered, retry: async () => {}, quit: () => location.reload(), toast() {} };
  render(<Screen session={session as never} shell={shell} />, root);
}

render(
  gameClients.map((game, index) => (
    <button key={game.id} type="button" class="button primary big" onClick={() => play(game)}>
      {index ? game.title : 'Play'}
    </button>
  )),
  root,
);
