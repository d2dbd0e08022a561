import type { JoinOptions, Moment, QuickPlayOptions, WatchOptions } from '../protocol/http.ts';
import { Api } from './api.ts';
import { asMember, asReplay, asSpectator, byQuickPlay } from './entrances.ts';
import { momentOf } from './moment.ts';
import { type ReplayControls, withReplayControls } from './replay.ts';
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

/** A session that only looks on. */
export type Spectating<Watched> = Omit<
  Watched,
  'character' | 'mine' | 'send' | 'request' | 'save' | 'pause' | 'resume'
> & {
  readonly character: undefined;
};

/** A session in a world's past. It has `mine` at the moments when the viewer was playing a character. */
export type Replaying<Watched extends { mine: unknown }> = Spectating<Watched> &
  ReplayControls & { readonly mine: Watched['mine'] | undefined };

type PastMoment = Moment & ({ tick: number } | { position: number } | { revision: number });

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
    return Session.open(
      this,
      asMember(this, worldId, typeof options === 'string' ? { invite: options } : { ...options }),
    );
  }

  /** A session in an open world of this game and these options, which is made if none has room. */
  quickPlay<Game extends TypedGame>(options: QuickPlayOptions): Promise<SessionOf<Game>>;
  quickPlay(options: QuickPlayOptions): Promise<unknown> {
    return Session.open(this, byQuickPlay(this, options));
  }

  /** A replay, which stands still at a moment of the world's past until it is told to play. */
  watch<Game extends TypedGame>(worldId: string, moment: PastMoment): Promise<Replaying<SessionOf<Game>>>;
  /** A session with the world's public view, no character and no commands. */
  watch<Game extends TypedGame>(
    worldId: string,
    options?: WatchOptions,
  ): Promise<Spectating<SessionOf<Game>>>;
  watch(worldId: string, options: WatchOptions = {}): Promise<unknown> {
    if (Object.keys(momentOf(options)).length === 0)
      return Session.open(this, asSpectator(this, worldId, options));
    return Session.open(this, asReplay(this, worldId, options)).then(withReplayControls);
  }
}
