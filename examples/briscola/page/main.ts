// The address says what is shown: nothing for the lobby, `#play/<id>` for a match, or `#watch/<id>`.
import { find, report, showTrouble } from './dom.ts';
import { openLobby } from './lobby.ts';
import { type Briscola, player } from './player.ts';
import { openTable } from './table.ts';

const name = find<HTMLInputElement>('#name');
let close = () => {};
let visits = 0;

function show(screen: 'lobby' | 'table', open: () => () => void): void {
  close();
  showTrouble();
  for (const main of document.querySelectorAll('main')) main.hidden = main.id !== screen;
  close = open();
}

async function sitDown(arriving: Promise<Parameters<typeof openTable>[0]>): Promise<void> {
  const visit = ++visits;
  const match = await arriving;
  if (visit !== visits) return match.leave();
  const hash = `#${match.character ? 'play' : 'watch'}/${match.worldId}`;
  if (location.hash !== hash) history.pushState(null, '', hash);
  show('table', () => openTable(match));
}

async function followAddress(): Promise<void> {
  const [verb, id] = location.hash.slice(1).split('/');
  visits++;
  if (!id) return show('lobby', openLobby);
  try {
    // Whoever opens another player's address watches, unless the table has a seat for them.
    const watch = () => player.watch<Briscola>(id);
    await sitDown(verb === 'play' && player.token ? player.join<Briscola>(id).catch(watch) : watch());
  } catch (error) {
    history.replaceState(null, '', '#lobby');
    show('lobby', openLobby);
    report(error as Error);
  }
}

async function quickPlay(button: HTMLButtonElement): Promise<void> {
  button.disabled = true;
  try {
    await player.signIn(name.value);
    const seconds = new URLSearchParams(location.search).get('seconds');
    const options = seconds ? { turnSeconds: Number(seconds) } : undefined;
    await sitDown(player.quickPlay<Briscola>({ game: 'briscola', options }));
  } catch (error) {
    report(error as Error);
  }
  button.disabled = false;
}

find('#start').onsubmit = (event) => {
  event.preventDefault();
  void quickPlay(find('#start button'));
};
find('#again').onclick = () => quickPlay(find('#again'));
addEventListener('hashchange', followAddress);

name.value = (await player.profile().catch(() => undefined))?.name ?? '';
await followAddress();
