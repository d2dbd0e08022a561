/** A file of a save. In a folder or zip, `path` is relative to it and uses forward slashes. */
export interface SaveFile {
  path: string;
  bytes: Uint8Array;
}

export interface ForeignWorld<World> {
  world: World;
  /** In the order in which joining players claim them. Ids are `p1`, `p2` and so on. */
  characters: { id: string; name: string }[];
  /** What was assumed, moved, clamped or dropped. */
  notes: string[];
  /** True if the world must open paused, because it was saved at a moment when its players are in danger. */
  paused?: boolean;
}

/** Another program's save, which a game can read or write. */
export interface SaveFormat<World> {
  id: string;
  title: string;
  /** With its dot. A format without one is a folder, and travels as a zip. */
  extension?: string;
  /** Nothing if the files are of another kind; a `TidekeepError` if they are of this kind and unsound. */
  read?(files: readonly SaveFile[]): ForeignWorld<World> | undefined;
  /** `notes` lists what the format cannot hold. */
  write?(world: World): { files: SaveFile[]; notes: string[] };
}
