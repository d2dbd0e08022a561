import { computed, signal } from '@preact/signals';
import { type Allowance, type ServerInfo, TidekeepClient } from '../net/index.ts';
import { gameClients } from './games.ts';

const pageUrl = new URL('.', location.href).href;
const onLoopback = /^((.+\.)?localhost|127\.[\d.]+|0\.0\.0\.0|\[::1?\])$/.test(location.hostname);

export const client = new TidekeepClient({ url: pageUrl });
export const serverInfo = signal<ServerInfo>({ games: [] });

/** The games that the server hosts and this page can show. */
export const hostedGames = computed(() =>
  gameClients.filter((game) => serverInfo.value.games.some(({ id }) => id === game.id)),
);

export const findGame = (id: string) => hostedGames.value.find((game) => game.id === id);

/** Whether the game has quick play, and so lets owners open their worlds. */
export const hasQuickPlay = (id: string): boolean =>
  serverInfo.value.games.some((game) => game.id === id && game.open);

export const gameAllows = (id: string, what: Allowance): boolean =>
  serverInfo.value.games.some((game) => game.id === id && game.allow[what]);

export const canImport = computed(() => serverInfo.value.games.some(({ allow }) => allow.import));

/** Where links for other devices point. */
export const shareUrl = () => ((onLoopback && serverInfo.value.shareUrl) || pageUrl).replace(/\/+$/, '');

export const linksStayOnThisComputer = () => onLoopback && !serverInfo.value.shareUrl;
