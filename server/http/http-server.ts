import { createServer, type RequestListener, type Server } from 'node:http';
import type { Duplex } from 'node:stream';
import { limits } from '../../shared/protocol/limits.ts';
import { CountByKey } from '../workers/shared-limits.ts';
import { quotaAddress } from './addresses.ts';

function limitConnections(server: Server): void {
  const open = new CountByKey('connections');
  const releases = new WeakMap<Duplex, () => void>();
  server.on('connection', (socket) => {
    const address = quotaAddress(socket.remoteAddress);
    if (open.of(address) >= limits.connectionsPerAddress) return void socket.destroy();
    const release = open.take(address);
    releases.set(socket.once('close', release), release);
  });
  // A game socket needs a seat, and has a quota of its own.
  server.on('upgrade', (_request, socket) => releases.get(socket)?.());
}

/** A server on which slow and idle connections cannot pile up. Behind a proxy, all come from one address. */
export function createHttpServer(app: RequestListener, { trustProxy }: { trustProxy?: boolean }): Server {
  const timeouts = {
    headersTimeout: limits.headersMs,
    requestTimeout: limits.requestMs,
    connectionsCheckingInterval: Math.ceil(limits.headersMs / 3),
  };
  const server = createServer(timeouts, app).setTimeout(limits.requestMs);
  if (!trustProxy) limitConnections(server);
  return server;
}
