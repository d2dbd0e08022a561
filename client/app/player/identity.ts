import { computed, signal } from '@preact/signals';
import pLimit from 'p-limit';
import { hasCode } from '../../../shared/protocol/errors.ts';
import { type PlayerInfo, TidekeepClient, type WorldInfo } from '../../net/index.ts';
import { playerColours, remembered, settings } from '../../ui/settings.ts';
import { client } from '../server.ts';
import { randomName } from './random-name.ts';

// A token that the server does not know is kept behind the others: the server may be on the wrong store for
// a day, and the token is the only key to its player's worlds.
const keyring = remembered('identity', { tokens: [] as string[] });

/** Nobody, until the first world is made or joined. */
export const player = signal<PlayerInfo | undefined>(undefined);
export const typedName = signal(randomName());

/** This browser has played here, but the server does not know it. */
export const forgotten = computed(() => !player.value && keyring.value.tokens.length > 0);

export const owns = (world: WorldInfo) => world.ownerId === player.value?.playerId;

export const isVisitorIn = ({ members }: WorldInfo) =>
  members.some(({ playerId, visitor }) => visitor && playerId === player.value?.playerId);

/** Whether the player came into this world by quick play, or as if by it. */
export const isStrangerIn = (world: WorldInfo) => (world.open && !world.ownerId) || isVisitorIn(world);

export async function whoHolds(token: string): Promise<PlayerInfo | undefined> {
  if (!/^[\w.~+/=-]+$/.test(token)) return undefined;
  try {
    return await new TidekeepClient({ url: client.url, token }).me();
  } catch (error) {
    if (!hasCode(error, 'unauthorized')) throw error;
  }
}

/** The token that the server last put in this browser's cookie. */
let tokenInCookie: string | undefined;

function renewCookie(token: string): void {
  if (token === tokenInCookie) return;
  tokenInCookie = token;
  // Play does not need the cookie, so a failure only means that it is tried again.
  client.rememberToken().catch(() => {
    tokenInCookie = undefined;
  });
}

function actAs(token: string, holder: PlayerInfo): void {
  keyring.value = { tokens: [...new Set([token, ...keyring.value.tokens])] };
  client.token = token;
  renewCookie(token);
  // What was changed on another device is taken over, and what is being typed here is left alone.
  const known = holder.playerId === player.value?.playerId ? player.value : undefined;
  const { name, colour } = holder;
  if (name !== known?.name) typedName.value = name;
  if (colour !== undefined && colour !== known?.colour && playerColours[colour])
    settings.value = { ...settings.value, colour };
  player.value = holder;
}

async function tryToken(token: string | undefined): Promise<boolean> {
  const holder = token && (await whoHolds(token));
  if (holder) actAs(token, holder);
  return Boolean(holder);
}

/** Keeps an older answer about the player from overwriting a newer one. */
const inOrder = pLimit(1);

/** Finds out who this browser is. */
export const recognise = () =>
  inOrder(async () => {
    for (const token of keyring.value.tokens) if (await tryToken(token)) return;
    if (await tryToken(await client.recallToken())) return;
    client.token = undefined;
    player.value = undefined;
  });

/** Tells the server the chosen name and colour, so that they follow the player to other browsers. */
export const saveProfile = () =>
  inOrder(async () => {
    const known = player.value;
    if (!known) return;
    const profile = { name: typedName.value.trim() || known.name, colour: settings.value.colour };
    if (profile.name === known.name && profile.colour === known.colour) return;
    player.value = await client.changePlayer(profile).catch((error) => {
      // A server with accounts of its own keeps no profile, and then the colour stays in this browser.
      if (hasCode(error, 'forbidden') && profile.name === known.name) return { ...known, ...profile };
      throw error;
    });
  });

/** Makes sure that there is a player, with the name and colour that were chosen. */
export async function ensurePlayer(): Promise<void> {
  await recognise();
  if (!player.value) {
    const name = typedName.value.trim() || randomName();
    const { playerId, token } = await client.createPlayer(name);
    actAs(token, { playerId, name });
  }
  await saveProfile();
}

export function replaceIdentity(token: string, holder: PlayerInfo): void {
  keyring.value = { tokens: keyring.value.tokens.filter((each) => each !== client.token) };
  actAs(token, holder);
}
