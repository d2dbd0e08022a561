import { InvalidArgumentError, Option } from 'commander';
import { refuseHalfRestored } from '../storage/restore-mark.ts';
import type { Store } from '../storage/store.ts';

/** An option that a `TIDEKEEP_*` variable can also set. */
export function setting(flags: string, description: string): Option {
  const option = new Option(flags, description);
  return option.env(`TIDEKEEP_${option.name().toUpperCase().replaceAll('-', '_')}`);
}

const ZERO_IS_A_VALUE = ['TIDEKEEP_PORT', 'TIDEKEEP_REPLICAS'];

/** Commander takes any variable that is set for a value, but a compose file sets empty and "false" ones too. */
export function dropUnsetVariables(environment: NodeJS.ProcessEnv): void {
  for (const [name, value = ''] of Object.entries(environment)) {
    const off = ZERO_IS_A_VALUE.includes(name) ? /^$/ : /^(|0|false|no|off)$/i;
    if (name.startsWith('TIDEKEEP_') && off.test(value.trim())) delete environment[name];
  }
}

export const wholeNumber =
  (min: number, max = Number.MAX_SAFE_INTEGER) =>
  (text: string): number => {
    const value = /^\d+$/.test(text.trim()) ? Number(text) : Number.NaN;
    if (value >= min && value <= max) return value;
    throw new InvalidArgumentError(
      `Give a whole number from ${min}${max < Number.MAX_SAFE_INTEGER ? ` to ${max}` : ''}.`,
    );
  };

export function httpUrl(text: string): string {
  if (/^https?:\/\//i.test(text) && URL.canParse(text)) return text;
  throw new InvalidArgumentError('Give a URL that begins with http:// or https://.');
}

export const storeOption = () =>
  setting('--store <dir|url>', 'a folder, or the URL of a Redis or a Postgres').default('data');

/** Runs a tool on a store that exists and is not half restored, beside whatever server is using it. */
export async function withStore<Result>(
  location: string,
  use: (store: Store) => Promise<Result>,
  { mustExist = true, mustBeWhole = true } = {},
): Promise<Result> {
  const { openStore } = await import('../storage/stores/open-store.ts');
  const store = await openStore(location, { mustExist, patient: true });
  try {
    if (mustBeWhole) refuseHalfRestored(await store.readMark('restoring'));
    return await use(store);
  } finally {
    await store.close();
  }
}
