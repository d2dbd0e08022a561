import { find, make } from './dom.ts';
import { cardFace } from './faces.ts';
import { player, topRatings } from './player.ts';

const REFRESH_MS = 4000;
const TABLES_SHOWN = 8;

find('#fan').append(...['3C', 'AH', 'KS'].map((card) => cardFace(card)));
find('#values').append(...['AD', '3D', 'KD', 'QD', 'JD'].map((card) => cardFace(card)));

function fill(list: string, rows: HTMLElement[], ifEmpty: string): void {
  find(list).replaceChildren(...(rows.length > 0 ? rows : [make('li', { className: 'quiet' }, ifEmpty)]));
}

const tableRow = (names: string[], href: string, action: string) =>
  make(
    'li',
    {},
    make(
      'span',
      { className: 'names' },
      ...names.flatMap((name, at) => [at > 0 ? ' v ' : '', make('bdi', {}, name)]),
    ),
    make('a', { href }, action),
  );

async function showTables(): Promise<void> {
  const [open, own] = await Promise.all([
    player.listOpenWorlds({ game: 'briscola' }),
    player.token ? player.listWorlds() : [],
  ]);
  const unfinished = own.filter(({ ended }) => !ended);
  const others = open.filter(
    ({ id, players }) => players > 0 && !unfinished.some((world) => world.id === id),
  );
  const rows = [
    ...unfinished.map(({ id, members }) =>
      tableRow(
        members.map(({ name }) => name),
        `#play/${id}`,
        'Return',
      ),
    ),
    ...others.map(({ id, names = [], joinable }) =>
      tableRow(names, `#watch/${id}`, joinable ? 'Waiting' : 'Watch'),
    ),
  ];
  fill('#tables', rows.slice(0, TABLES_SHOWN), 'Nobody is playing. Be the first.');
}

async function showRatings(): Promise<void> {
  const rows = (await topRatings()).map(({ name, rating }) =>
    make('li', {}, make('bdi', {}, name), make('b', {}, String(Math.round(rating)))),
  );
  fill('#ratings', rows, 'Finish a match to get a rating.');
}

/** Keeps the lobby's lists fresh. Returns a function that stops that. */
export function openLobby(): () => void {
  // A list that cannot be had stays as it was until the next try.
  const refresh = () => Promise.allSettled([showTables(), showRatings()]);
  const timer = setInterval(refresh, REFRESH_MS);
  void refresh();
  return () => clearInterval(timer);
}
