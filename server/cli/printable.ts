import { printable } from '../../shared/protocol/printable.ts';

export { printable };

/** Notes go to standard error, which keeps standard output for results. */
export function printNotes(notes: readonly string[]): void {
  for (const note of notes) console.error(`note: ${printable(note)}`);
}
