import type { Command } from 'commander';
import type { Game } from '../define-game/define-game.ts';
import { openSave } from '../saves/open-save.ts';
import { readSaveFiles } from '../saves/read-path.ts';
import { saveToPath, type WriteOptions } from '../saves/write-path.ts';
import { printNotes } from './printable.ts';

export function addConvert(program: Command, games: readonly Game[]): void {
  program
    .command('convert')
    .description('write a save in another format')
    .argument('<in>', 'a save of any known kind: a file, a folder or a zip')
    .argument('<out>', 'a file whose extension names the format (.tide, .json, .dat, .zip), or a folder')
    .option('--format <id>', 'a format that the extension does not name, such as dat-utf')
    .option('--force', 'replace a save that is there already')
    .action(async (from: string, to: string, options: WriteOptions) => {
      const save = await openSave(games, await readSaveFiles(from));
      const notes = await saveToPath(save, to, options);
      printNotes([...save.notes, ...notes]);
    });
}
