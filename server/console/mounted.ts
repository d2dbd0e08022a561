import { Router } from 'express';
import { TidekeepError } from '../../shared/protocol/errors.ts';
import { AdminToken } from '../http/admin-token.ts';
import { sendError } from '../http/errors.ts';
import { opsPage } from '../http/ops-routes.ts';
import { createLog } from '../ops/log.ts';
import type { RoomHost } from '../saved-room/hosting/room-host.ts';
import { allHosts } from '../saved-room/hosting/room-hosts.ts';
import { OperatorConsole } from './console.ts';
import { savedRoomKind } from './kinds/saved-rooms.ts';
import type { ConsoleOptions } from './mount.ts';

export function mountedConsole({ adminToken, store, log = createLog() }: ConsoleOptions) {
  async function attach({ core }: RoomHost): Promise<OperatorConsole> {
    const operator = OperatorConsole.of(core, log, savedRoomKind(core));
    await operator.listen();
    return operator;
  }

  async function operator(): Promise<OperatorConsole> {
    const [host, ...others] = await allHosts(store);
    if (!host)
      throw new TidekeepError('not_found', `This server has no SavedRoom${store ? ' on that store' : ''}`);
    if (others.length > 0)
      throw new TidekeepError(
        'conflict',
        'The rooms use several stores. Give operatorConsole one as `store`',
      );
    return attach(host);
  }

  const routes = Router().use(opsPage({ token: new AdminToken(adminToken), operator }), sendError([], log));
  return { routes, attach };
}
