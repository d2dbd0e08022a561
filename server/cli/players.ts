import type { Command } from 'commander';
import { storeOption, withStore } from './options.ts';

export function addPlayers(program: Command): void {
  program
    .command('players')
    .description('manage the players of a store')
    .command('delete <id>')
    .description('delete a player who is in no world, also a damaged one')
    .addOption(storeOption())
    .action((id: string, { store }) =>
      withStore(store, async (open) => {
        if (!(await open.listPlayerIds()).includes(id)) throw new Error('There is no such player');
        if (!(await open.deletePlayer(id)))
          throw new Error(
            `The player must first be removed from: ${(await open.listWorldIds(id)).join(', ')}`,
          );
        console.log(`Deleted ${id}`);
      }),
    );
}
