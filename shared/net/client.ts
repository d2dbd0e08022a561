import type { JoinOptions } from '../protocol/http.ts';
import { Api } from './api.ts';
import { type CommandSchemas, Session } from './session.ts';

interface GameTypes {
  view: unknown;
  commands: CommandSchemas;
  event: unknown;
  answers: unknown;
  mine?: unknown;
}

/** What `defineGame` returns, as far as a client needs to know. */
interface TypedGame {
  id: string;
  rulesVersion: number;
  readonly '~types'?: GameTypes;
}

type TypedSession<Types extends GameTypes> = Session<
  Types['view'],
  Types['commands'],
  Types['event'],
  Types['answers'],
  Types['mine']
>;

/** A session in a game, typed from `typeof game`. */
export type SessionOf<Game extends TypedGame> = TypedSession<NonNullable<Game['~types']>>;

/** A player's way in to a server, in a browser or in Node. */
export class TidekeepClient extends Api {
  /**
   * Takes an invite, or `{ invite, character }`. A member needs neither.
   * `join<typeof game>` types the view, commands, answers and events.
   */
  join<Game extends TypedGame>(worldId: string, options?: string | JoinOptions): Promise<SessionOf<Game>>;
  join<View, Commands extends CommandSchemas = CommandSchemas, Event = unknown>(
    worldId: string,
    options?: string | JoinOptions,
  ): Promise<Session<View, Commands, Event>>;
  join(worldId: string, options?: string | JoinOptions): Promise<unknown> {
    return Session.join(this, worldId, typeof options === 'string' ? { invite: options } : { ...options });
  }
}
