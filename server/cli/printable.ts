const UNSAFE = /[\p{Cc}\p{Bidi_Control}\p{Zl}\p{Zp}]/gu;

/** Users' text as one line that cannot move the cursor, recolour or reorder a terminal. The escapes are JSON's. */
export const printable = (text: string): string =>
  text.replace(UNSAFE, (character) => `\\u${character.charCodeAt(0).toString(16).padStart(4, '0')}`);

/** Notes go to standard error, which keeps standard output for results. */
export function printNotes(notes: readonly string[]): void {
  for (const note of notes) console.error(`note: ${printable(note)}`);
}
