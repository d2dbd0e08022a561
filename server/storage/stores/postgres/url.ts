import { TidekeepError } from '../../../../shared/protocol/errors.ts';

const FORM = /^postgres(?:ql)?:\/\/([^/?#]*@)?([^@/?#]*)(\/[^@/?#]*)?(\?[^@#]*)?$/i;
const HOST = /^(\[[\da-f:.]+\]|[\w.%-]*)(:\d{1,5})?$/i;

export interface PostgresUrl {
  /** The address without its user, password or options, for messages. */
  place: string;
  /** One for each host, since the driver takes only one. */
  connectionStrings: string[];
}

function isPercentEncoded(text: string): boolean {
  try {
    decodeURIComponent(text);
    return true;
  } catch {
    return false;
  }
}

/** It is strict, because a password with a stray `/` or `#` would otherwise be read, and shown, as a host or a database. */
export function parsePostgresUrl(location: string): PostgresUrl {
  const [whole, user = '', hostList = '', database = '', query = ''] = FORM.exec(location.trim()) ?? [];
  const hosts = hostList.split(',');
  if (!whole || !isPercentEncoded(whole) || /\s/.test(whole) || !hosts.every((host) => HOST.test(host))) {
    const form = 'postgres://[user:password@]host[:port][,host:port][/database][?options]';
    throw new TidekeepError(
      'bad_request',
      `A Postgres URL has the form ${form}, with the password percent-encoded`,
    );
  }
  return {
    place: `postgres://${hostList}${database}`,
    connectionStrings: hosts.map((host) => `postgres://${user}${host}${database}${query}`),
  };
}
