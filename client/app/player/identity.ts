import { computed, signal } from '@preact/signals';
import { hasCode } from '../../../shared/protocol/errors.ts';
import { type PlayerInfo, TidekeepClient, type WorldInfo } from '../../net/index.ts';
import { remembered } from '../../ui/settings.ts';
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

export async function whoHolds(token: string): Promise<PlayerInfo | undefined> {
  if (!/^[\w.~+/=-]+$/.test(token)) return undefined;
  try {
    return await new TidekeepClient({ url: client.url, token }).me();
  } catch (error) {
    if (!hasCode(error, 'unauthorized')) throw error;
  }
}

function actAs(token: string, holder: PlayerInfo): void {
  keyring.value = { tokens: [...new Set([token, ...keyring.value.tokens])] };
  client.token = token;
  if (holder.playerId !== player.value?.playerId) typedName.value = holder.name;
  player.value = holder;
}

/** Finds out who this browser is. */
export async function recognise(): Promise<void> {
  for (const token of keyring.value.tokens) {
    const holder = await whoHolds(token);
    if (holder) return actAs(token, holder);
  }
  client.token = undefined;
  player.value = undefined;
}

/** Makes sure that there is a player, with the name that was typed. */
export async function ensurePlayer(): Promise<void> {
  await recognise();
  const name = typedName.value.trim() || player.value?.name || randomName();
  if (!player.value) {
    const { playerId, token } = await client.createPlayer(name);
    actAs(token, { playerId, name });
  } else if (player.value.name !== name) {
    player.value = await client.renamePlayer(name);
  }
}

export function replaceIdentity(token: string, holder: PlayerInfo): void {
  keyring.value = { tokens: keyring.value.tokens.filter((each) => each !== client.token) };
  actAs(token, holder);
}
