// The ledger game with its secrets closed, beside the open one. Its check can be made to fail and quote a secret.
import { ledger } from './ledger-game.mjs';

export { ledger };

export const faults = { check: false };

export const vault = {
  ...ledger,
  id: 'vault',
  allow: undefined,
  check({ rng }) {
    if (faults.check) throw new Error(`the secret is ${rng}`);
  },
};
