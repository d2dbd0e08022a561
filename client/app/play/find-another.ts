import { toastFailure } from '../parts/toasts.tsx';
import { player } from '../player/identity.ts';
import { navigate } from '../route.ts';
import { client } from '../server.ts';
import type { Visit } from './visit.ts';

/** Gives up the seat first, or quick play would lead back to it. */
export async function findAnother({ session, world }: Visit): Promise<void> {
  session.leave();
  await client.removeMember(world.id, player.value?.playerId ?? '').catch(toastFailure);
  navigate(`quick/${world.game}`, { replace: true });
}
