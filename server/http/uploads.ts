import pLimit from 'p-limit';
import { TidekeepError } from '../../shared/protocol/errors.ts';
import { limits } from '../../shared/protocol/limits.ts';
import type { ImportDraft } from '../accounts/worlds.ts';
import type { Game } from '../define-game/define-game.ts';
import type { Spender } from '../define-game/quotas.ts';
import type { SaveFile } from '../define-game/save-format.ts';
import { allows } from '../define-game/secrets.ts';
import { CountByKey } from '../workers/shared-limits.ts';
import { UploadOpener } from './upload-opener.ts';

/** Takes only so many uploads at once, and has them opened one at a time. */
export class Uploads {
  #underWay = 0;
  readonly #byAddress = new CountByKey('uploads');
  readonly #oneAtATime = pLimit(1);
  readonly #opener = new UploadOpener();
  readonly #modules: string[];

  constructor(
    private readonly games: readonly Game[],
    modules: readonly (string | URL)[] | undefined,
  ) {
    this.#modules = modules?.map(String) ?? [];
  }

  /** The ids of the games whose saves this caller may import. It throws if there are none. */
  requireImportable(isAdmin: boolean): string[] {
    const open = this.games.filter((game) => (isAdmin && this.#modules.length > 0) || allows(game, 'import'));
    if (open.length === 0) throw new TidekeepError('forbidden', 'No game here lets players import a world');
    return open.map(({ id }) => id);
  }

  /** `receive` is called only if there is room for its bytes. */
  async open(
    { address, unlimited }: Spender,
    gameIds: string[],
    receive: () => Promise<SaveFile>,
  ): Promise<ImportDraft> {
    const isBusy =
      this.#underWay >= limits.uploadsPerProcess || this.#byAddress.of(address) >= limits.uploadsPerAddress;
    if (isBusy && !unlimited)
      throw new TidekeepError('rate_limited', 'Too many imports are under way. Try again in a minute');
    const done = this.#byAddress.take(address);
    this.#underWay++;
    try {
      const file = await receive();
      const closedIds = this.games.map(({ id }) => id).filter((id) => !gameIds.includes(id));
      return await this.#oneAtATime(() =>
        this.#opener.open({ modules: this.#modules, gameIds, closedIds, file }),
      );
    } finally {
      this.#underWay--;
      done();
    }
  }
}
