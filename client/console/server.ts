// The token, and the figures that the page asks for each second for as long as it is unlocked.
import { computed, signal } from '@preact/signals';
import { ConsoleApi } from '../../shared/net/console-api.ts';
import { sleep } from '../../shared/net/sleep.ts';
import { hasCode, messageOf } from '../../shared/protocol/errors.ts';
import type { OpsInfo } from '../../shared/protocol/ops.ts';

/** In the tab's storage: it outlasts a refresh, and goes when the tab does. */
const TOKEN_KEY = 'tidekeep.admin-token';
const POLL_MS = 1000;
/** A frozen server accepts connections and never answers, so only a timeout shows it. */
const PATIENCE_MS = 3000;
const KEPT_MS = 600_000;

/** One that failed has no `info`, and leaves a gap in the plots. */
export interface Poll {
  at: number;
  info?: OpsInfo;
  error?: string;
}

export let api: ConsoleApi;
export const polls = signal<Poll[]>([]);
export const isUnlocked = computed(() => polls.value.length > 0);
export const lastAnswer = signal<Required<Omit<Poll, 'error'>>>();
export const lockedBecause = signal<string>();

export const keptToken = () => sessionStorage.getItem(TOKEN_KEY);

export function lock(because?: string): void {
  sessionStorage.removeItem(TOKEN_KEY);
  lockedBecause.value = because;
  polls.value = [];
}

function record(outcome: Omit<Poll, 'at'>): void {
  const at = Date.now();
  if (outcome.info) lastAnswer.value = { at, info: outcome.info };
  polls.value = [...polls.value.filter((poll) => poll.at > at - KEPT_MS), { at, ...outcome }];
}

async function keepPolling(own: ConsoleApi): Promise<void> {
  for (;;) {
    await sleep(POLL_MS);
    const isWanted = () => api === own && isUnlocked.value;
    if (!isWanted()) return;
    await own.ops(PATIENCE_MS).then(
      (info) => isWanted() && record({ info }),
      (error) =>
        isWanted() &&
        (hasCode(error, 'forbidden') ? lock(error.message) : record({ error: messageOf(error) })),
    );
  }
}

export async function unlock(token: string): Promise<void> {
  const tried = new ConsoleApi(new URL('.', location.href).href, token);
  lockedBecause.value = undefined;
  try {
    const info = await tried.ops(PATIENCE_MS);
    sessionStorage.setItem(TOKEN_KEY, token);
    api = tried;
    record({ info });
    void keepPolling(tried);
  } catch (error) {
    // A server that is away has not refused the token, so a refresh may try it again.
    if (hasCode(error, 'forbidden')) lock(error.message);
    else lockedBecause.value = messageOf(error);
  }
}
