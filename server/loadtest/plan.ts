interface Common {
  url: string;
  /** In each room. */
  players: number;
  seed: number;
}

/** Worlds on a Tidekeep server, played by their game's own bot. */
export interface GamePlan extends Common {
  game: string;
  /** The path of a module that exports it, alone or in a list. */
  gamesModule: string;
  scenario?: string;
  adminToken: string;
  /** About how long a room plays before it saves, empties and resumes. At 0 its bots stay. */
  cycleSeconds: number;
}

/** Rooms of any Colyseus server, played by a script. */
export interface RoomPlan extends Common {
  room: string;
  script: string;
}

/** What to play. Plain data, because each worker of bots gets a copy. */
export type Plan = GamePlan | RoomPlan;

/** What one worker of bots does to a server. */
export interface Driver {
  /** Resolves once all of the room's bots are playing. */
  open(index: number): Promise<void>;
  /** Times a save, in a room whose bots make none in play. */
  save?(index: number): Promise<void>;
  /** Leaves every room, and removes what it made. */
  close(): Promise<void>;
}
