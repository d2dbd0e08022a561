import { messageOf, TidekeepError } from '../../shared/protocol/errors.ts';

/** Turns a world of one version into the next. Frozen once released, so it imports no live content. */
// biome-ignore lint/suspicious/noExplicitAny: the old shape no longer has a type
export type Migration = (old: any) => unknown;

export interface Versioned {
  id: string;
  /** The first takes version 1 to 2, so a list can have no gap. */
  migrations: readonly Migration[];
}

export const versionOf = (game: Versioned): number => game.migrations.length + 1;

export function refuseTooNew(game: Versioned, version: number): void {
  if (version <= versionOf(game)) return;
  throw new TidekeepError(
    'save_too_new',
    `The save is from version ${version} of ${game.id}, and this server runs version ${versionOf(game)}`,
  );
}

export function migrate(game: Versioned, version: number, saved: unknown): unknown {
  refuseTooNew(game, version);
  return game.migrations.slice(version - 1).reduce((world, migration, index) => {
    try {
      return migration(world);
    } catch (cause) {
      const step = `version ${version + index} to ${version + index + 1}`;
      throw new TidekeepError('save_invalid', `Migrating from ${step} failed: ${messageOf(cause)}`, {
        cause,
      });
    }
  }, saved);
}
