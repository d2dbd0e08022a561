import { Api } from './api.ts';
import { type CommandSchemas, Session } from './session.ts';

/** A player's way in to a server, in a browser or in Node. */
export class TidekeepClient extends Api {
  /** A member needs no invite. */
  join<View = unknown, Commands extends CommandSchemas = CommandSchemas, Event = unknown>(
    worldId: string,
    invite?: string,
  ): Promise<Session<View, Commands, Event>> {
    return Session.join(this, worldId, invite);
  }
}
