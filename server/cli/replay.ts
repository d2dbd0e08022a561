import { existsSync } from 'node:fs';
import { readFile } from 'node:fs/promises';
import type { Command } from 'commander';
import { type Game, requireGame } from '../define-game/define-game.ts';
import { isFact } from '../define-game/outside.ts';
import { hasSameRules, replay } from '../define-game/replay.ts';
import { Simulation } from '../define-game/simulation.ts';
import { openSnapshot } from '../define-game/snapshot.ts';
import { canonicalHash } from '../storage/canonical.ts';
import { requireRevision, requireWorld } from '../storage/history.ts';
import { type JournalSpan, readSpan } from '../storage/journal.ts';
import { journalIn } from '../storage/kept-journal.ts';
import type { Store } from '../storage/store.ts';
import { readTideHeader } from '../storage/tide-file.ts';
import { storeOption, wholeNumber, withStore } from './options.ts';
import { printJson } from './table.ts';

interface Recording {
  snapshot: Uint8Array;
  journal: JournalSpan;
}

const fromFile = async (snapshot: Uint8Array): Promise<Recording> => ({
  snapshot,
  journal: await journalIn(snapshot),
});

/** By default from the head's parent, to which the journal always goes back. */
async function fromStore(store: Store, id: string, revision?: number): Promise<Recording> {
  const { head } = await requireWorld(store, id);
  if (revision !== undefined) return fromFile((await requireRevision(store, id, revision)).bytes);
  const parent = (await store.listRevisions(id)).find((info) => info.revision === head.parent);
  const sameRules = parent?.gameVersion === head.gameVersion && parent.rulesVersion === head.rulesVersion;
  const { info, bytes } = await requireRevision(store, id, (sameRules ? parent : head).revision);
  return { snapshot: bytes, journal: await readSpan(store, id, info.position) };
}

async function run(games: readonly Game[], { snapshot, journal }: Recording) {
  const game = requireGame(games, readTideHeader(snapshot).game);
  const { header, state } = await openSnapshot(game, snapshot);
  const { hashesChecked, divergedAt } = await replay(
    new Simulation(game, state),
    journal,
    hasSameRules(game, header),
  );
  const commands = journal.entries.flatMap(([, each]) => each.filter((command) => !isFact(command))).length;
  const { world } = state;
  return {
    fromTick: header.tick,
    tick: world.tick,
    commands,
    hashesChecked,
    divergedAt,
    hash: canonicalHash(world),
  };
}

export function addReplay(program: Command, games: readonly Game[]): void {
  program
    .command('replay')
    .description('run a journal again and compare its hashes')
    .argument('<id|file>', 'a stored world, or the .tide file of a fault report')
    .addOption(storeOption())
    .option('--revision <number>', 'run the journal that is kept in this revision', wholeNumber(1))
    .option('--json', 'print JSON')
    .action(async (target: string, { store, revision, json }) => {
      const recording =
        existsSync(target) || /\.tide$/i.test(target)
          ? await fromFile(await readFile(target))
          : await withStore(store, (open) => fromStore(open, target, revision));
      const result = await run(games, recording);
      const { fromTick, tick, commands, hashesChecked, divergedAt, hash } = result;
      if (json) printJson(result);
      else
        console.log(
          `Ticks ${fromTick} to ${tick}: ${commands} commands, ${hashesChecked} hashes checked, ending at ${hash}`,
        );
      if (divergedAt !== undefined)
        throw new Error(`The replay differs from what was played, by tick ${divergedAt}`);
    });
}
