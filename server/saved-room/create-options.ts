// A resumed room runs `onCreate` again, with the options that it was first given.
import { randomInt } from 'node:crypto';
import { newSecret } from '../storage/ids.ts';
import { isObject, type Loose } from './graph/graph.ts';

/** By the end of a name, since `accessToken` is a secret and `tokenCount` is not. */
const SECRET_NAME =
  /(^pass|pass(word|phrase|code|wd)(hash|confirm\w*)?|pwd|token|secret|jwt|credentials?|(api|secret|private)key)\d*$/i;
/** Stands in the save for a secret, and says whether it was text or a number. */
const WITHHELD = '$withheld';

const isSecretName = (key: string) => SECRET_NAME.test(key.replace(/[-_ ]/g, ''));
const isSecretValue = (value: unknown) => (typeof value === 'string' || typeof value === 'number') && !!value;

/** The options for a new room. It notes which of them are read, since no other has a place in the save. */
export class WatchedOptions {
  readonly options: Loose = {};
  readonly #read = new Set<string>();

  constructor(private readonly given: Record<string, unknown>) {
    for (const [key, value] of Object.entries(given)) {
      const get = () => this.#read.add(key) && value;
      const set = (next: unknown) =>
        Object.defineProperty(this.options, key, { value: next, writable: true });
      Object.defineProperty(this.options, key, { get, set, enumerable: true, configurable: true });
    }
  }

  /** `isKept` says that the room holds on to the object, and so may read any of them later. */
  read(isKept: boolean): Record<string, unknown> {
    return Object.fromEntries(Object.entries(this.given).filter(([key]) => isKept || this.#read.has(key)));
  }
}

/** As JSON, less whatever is named like a password, token or secret. That is returned beside it. */
export function withoutSecrets(options: object): { json: string; secrets: Set<unknown> } {
  const secrets = new Set<unknown>();
  const inSecret = new WeakSet<object>();
  const json = JSON.stringify(options, function (this: object, key, value) {
    if (key === WITHHELD || (!isSecretName(key) && !inSecret.has(this))) return value;
    if (isObject(value)) inSecret.add(value);
    if (!isSecretValue(value)) return value;
    secrets.add(value);
    return { [WITHHELD]: typeof value };
  });
  return { json, secrets };
}

/** A secret gets a random value, so that `onCreate` takes the course that it took before, and opens nothing with it. */
export const optionsFrom = (json: string): Record<string, unknown> =>
  JSON.parse(json, (_key, value) => {
    const type = isObject(value) && value[WITHHELD];
    return type ? (type === 'number' ? randomInt(1, 2 ** 47) : newSecret()) : value;
  });
