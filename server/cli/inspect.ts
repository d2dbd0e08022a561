import type { Command } from 'commander';
import type { Json, Summary } from '../../shared/protocol/http.ts';
import type { Game } from '../define-game/define-game.ts';
import { headerOf } from '../define-game/snapshot.ts';
import { openSave, UnknownGameError } from '../saves/open-save.ts';
import { readSaveFiles } from '../saves/read-path.ts';
import { canonicalHash } from '../storage/canonical.ts';
import type { TideHeader } from '../storage/tide-file.ts';
import { printable } from './printable.ts';

type Description = Summary & { notes: string[] };

function describe({ game, name, tick, summary }: TideHeader, world: unknown, notes: string[]): Description {
  const own = { game, ...(name !== undefined && { name }), tick, hash: canonicalHash(world) };
  // Ours come first, and a summary's field of the same name does not replace them.
  return { ...own, ...summary, ...own, notes };
}

async function inspect(games: readonly Game[], path: string): Promise<Description> {
  try {
    const { game, state, name, notes } = await openSave(games, await readSaveFiles(path));
    return describe({ ...headerOf(game, state), name }, state.world, notes);
  } catch (error) {
    if (!(error instanceof UnknownGameError)) throw error;
    const note = 'This program does not have the game, so it shows what the save says of itself, unchecked.';
    const body = (await error.readBody()) as { world?: unknown } | undefined;
    return describe(error.header, body?.world, [note]);
  }
}

/** `secondsLeft` reads "seconds left". */
const words = (key: string) => key.replace(/(?<=[a-z])[A-Z]/g, (letter) => ` ${letter.toLowerCase()}`);

function inline(value: Json): string {
  if (value === null) return 'none';
  if (typeof value !== 'object') return String(value);
  const parts = Array.isArray(value)
    ? value.map(inline)
    : Object.entries(value).map(([key, field]) => `${words(key)} ${inline(field)}`);
  return parts.join(', ') || 'none';
}

function asLines(description: Description): string[] {
  const rows = Object.entries(description).map(([key, value]) => ({
    label: words(key),
    lines: (Array.isArray(value) && value.length > 0 ? value : [value]).map(inline),
  }));
  const width = rows.reduce((widest, { label }) => Math.min(Math.max(widest, label.length), 24), 0);
  return rows.flatMap(({ label, lines }) =>
    lines.map((line, index) => `${(index === 0 ? label : '').padEnd(width)}  ${line}`),
  );
}

export function addInspect(program: Command, games: readonly Game[]): void {
  program
    .command('inspect')
    .description('describe a save')
    .argument('<path>', 'a save of any known kind: a file, a folder or a zip')
    .option('--json', 'print JSON')
    .action(async (path: string, { json }: { json?: boolean }) => {
      const description = await inspect(games, path);
      const lines = json ? JSON.stringify(description, null, 2).split('\n') : asLines(description);
      console.log(lines.map(printable).join('\n'));
    });
}
