import { hasCode, TidekeepError } from '../../shared/protocol/errors.ts';
import type { OnDamage, Store } from './store.ts';

class DamagedWorld extends TidekeepError {}

export const damagedWorld = (id: string, part: string): TidekeepError =>
  new DamagedWorld('save_damaged', `World ${id} is damaged: ${part} cannot be read`);

/** For `catch`. An engine may not know whose damage it has met, but its caller does. */
export const nameDamage =
  (id: string, part: string) =>
  (error: unknown): never => {
    throw error instanceof DamagedWorld || !hasCode(error, 'save_damaged') ? error : damagedWorld(id, part);
  };

export const damagedPlayer = (id: string) =>
  new TidekeepError('save_damaged', `Player ${id} is damaged: their record cannot be read`);

/** For `catch`: reports damage and resolves to nothing. Any other error is passed on. */
export const reportDamage =
  (onDamage: OnDamage) =>
  (error: unknown): undefined => {
    if (!hasCode(error, 'save_damaged')) throw error;
    onDamage(error);
  };

/**
 * The same store, for work that goes through many worlds or players: one that is damaged is reported and then
 * reads as missing, so that the work goes on for the others.
 */
export function skippingDamage(store: Store, onDamage: OnDamage): Store {
  const skipping: Partial<Store> = {
    getWorld: (id) => store.getWorld(id).catch(reportDamage(onDamage)),
    getPlayer: (id) => store.getPlayer(id).catch(reportDamage(onDamage)),
  };
  return new Proxy(store, {
    get(_store, name: keyof Store) {
      const member = skipping[name] ?? store[name];
      return typeof member === 'function' ? member.bind(store) : member;
    },
  });
}
