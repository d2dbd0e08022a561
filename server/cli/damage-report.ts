import type { OnDamage } from '../storage/store.ts';
import { printable } from './printable.ts';

/** Names each damaged record once, on standard error, and makes the command exit with 1 when it has finished. */
export class DamageReport {
  readonly #messages = new Set<string>();

  get isEmpty(): boolean {
    return this.#messages.size === 0;
  }

  readonly add: OnDamage = ({ message }) => {
    if (!this.#messages.has(message)) console.error(`tidekeep: ${printable(message)}`);
    this.#messages.add(message);
    process.exitCode = 1;
  };
}
