import { createInterface } from 'node:readline/promises';
import { printable } from './printable.ts';

/** Throws unless whoever is at the terminal says yes. A script has to say so beforehand, with `--yes`. */
export async function confirm(question: string): Promise<void> {
  if (!process.stdin.isTTY) throw new Error(`${question} There is no terminal to ask at, so add --yes`);
  const terminal = createInterface({ input: process.stdin, output: process.stderr });
  const answer = await terminal.question(`${printable(question)} [y/N] `).catch(() => '');
  terminal.close();
  if (!/^y(es)?$/i.test(answer.trim())) throw new Error('Nothing was done');
}
