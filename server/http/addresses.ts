import { networkInterfaces } from 'node:os';
import ipaddr from 'ipaddr.js';

/** What a caller is counted by. An IPv6 subscriber has a whole /64 to choose from, and some proxies add a port. */
export function quotaAddress(text = ''): string {
  const [, bracketed, dotted] = /^(?:\[(.*)\]|([\d.]+))(?::\d+)?$/.exec(text) ?? [];
  const bare = bracketed ?? dotted ?? text;
  if (!ipaddr.isValid(bare)) return 'unknown';
  const address = ipaddr.process(bare);
  return 'parts' in address
    ? `${address.parts
        .slice(0, 4)
        .map((part) => part.toString(16))
        .join(':')}::/64`
    : address.toString();
}

export const listensEverywhere = (host: string): boolean => host === '0.0.0.0' || host === '::';

/** This machine's address on its network. Home networks come first, ahead of bridges and tunnels. */
function lanAddress(): string | undefined {
  const addresses = Object.values(networkInterfaces())
    .flat()
    .flatMap((each) => (each?.family === 'IPv4' && !each.internal ? [each.address] : []));
  return ['192.168.', '10.', ''].flatMap((start) => addresses.filter((each) => each.startsWith(start)))[0];
}

/** A name for a listening address that can go in a URL. */
export function reachableHost(host: string): string {
  if (listensEverywhere(host)) return lanAddress() ?? '127.0.0.1';
  return host.includes(':') ? `[${host}]` : host;
}
