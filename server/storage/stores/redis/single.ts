import { Connection } from './connection.ts';
import { unavailable } from './errors.ts';
import { parseInfo } from './info.ts';
import type { Primary } from './primary.ts';
import { Topology } from './topology.ts';

/** One address. Whoever fails it over, such as a managed service, makes it lead to the new primary. */
export class Single extends Topology {
  protected async locate() {
    return () => this.settings.addresses[0];
  }

  /** An open connection stays with the old primary, so it takes a new one to see where the address leads now. */
  protected async vouch(primary: Primary): Promise<boolean> {
    if (primary.replication?.inStep.size === 0) return true;
    const probe = new Connection(primary.connection.address, this.settings);
    try {
      await probe.opened;
      const { run_id } = parseInfo(await probe.call((redis) => redis.info('server')));
      if (run_id !== primary.runId)
        primary.connection.drop(unavailable(probe.place, 'is now another server'));
      return run_id === primary.runId;
    } finally {
      probe.close();
    }
  }
}
