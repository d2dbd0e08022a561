export const KIB = 1024;
export const MIB = 1024 * KIB;

/** The engine's limits on size, number and rate. Each is set above what real play needs. A game keeps its own. */
export const limits = {
  jsonBodyBytes: 16 * KIB,
  notesHeaderBytes: 6 * KIB,
  importBytes: 8 * MIB,
  /** What a snapshot or a zip may expand to. */
  expandedBytes: 16 * MIB,
  nesting: 32,
  /** Numbers, strings, lists and objects in one snapshot. A world of 2,000 enemies has under a tenth of this. */
  valuesPerSave: 400_000,
  /** Players and the log are warned of a world that takes this much of either limit on a save. */
  savePercentForWarning: 70,
  fieldNameBytes: 256,
  /** Files and folders in a zip or a folder that is opened as a save. */
  filesPerSave: 1000,

  messageBytes: 4 * KIB,
  valuesPerMessage: 1000,
  messagesPerSecond: 120,
  /** What a link that stalled for a few seconds delivers at once. */
  messageBurst: 240,
  /** Commands of one player that wait for a tick, as they do while the store is away. */
  queuedCommandsPerPlayer: 256,
  /** A client that has more than this unread, or is further behind than this, is dropped and rejoins to a fresh view. */
  unsentBytesPerClient: 1 * MIB,
  behindMs: 4000,
  /** How long a socket may take to answer its admission. Until it does, all that it is sent is kept. */
  joinAnswerMs: 15_000,
  /** A larger view still works, but is encoded twice for each joiner. */
  viewBufferBytes: 256 * KIB,

  playerNameLength: 32,
  worldNameLength: 60,
  saveNameLength: 60,
  uploadNameLength: 255,

  /** The most that a game's `maxPlayers` can be. */
  playersPerWorld: 256,
  worldsPerPlayer: 50,
  namedSavesPerWorld: 30,
  /** Revisions of each unnamed kind that history keeps. */
  automaticSavesPerWorld: 16,
  manualSavesPerWorld: 5,
  checkpointsPerWorld: 5,
  rollbackSavesPerWorld: 6,
  /** An hour of play, where a journal is normally under a minute. */
  keptJournalFrames: 72_000,
  /** Seats that a player has reserved in one room and not yet taken. */
  seatsPerPlayer: 32,
  spectatorsPerWorld: 100,
  /** Those that have not ended. */
  openWorldsPerPlayer: 50,
  openWorldOptionsBytes: 1 * KIB,
  openWorldsPerList: 100,
  /** How long a newcomer's seat in an open world waits for their socket. */
  seatHoldMs: 15_000,
  /** Players with the same options who are waiting for quick play to make a world. */
  quickPlayQueue: 256,
  /** The most that a game's `keepEndedMs` can be. */
  keepEndedDays: 365,

  newPlayersPerAddressPerHour: 300,
  newWorldsPerAddressPerHour: 300,
  openWorldListsPerAddressPerMinute: 240,
  /** Eight friends who all poll for a lost room stay well under this. */
  requestsPerAddressPerMinute: 6000,
  /** Loads, saves, imports, exports and rollbacks. Each counts once more for every so many bytes of its world. */
  workPerAddressPerMinute: 240,
  bytesPerWork: 32 * KIB,
  socketsPerAddress: 64,
  /** Open connections that are not game sockets. A browser keeps up to six. */
  connectionsPerAddress: 512,
  uploadsPerAddress: 8,
  uploadsPerProcess: 32,
  /** How long a request's headers, and all of it, may take to arrive. The second also bounds a stalled answer. */
  headersMs: 15_000,
  requestMs: 120_000,
  /** What opening one upload may take, in its own thread. */
  uploadOpeningMs: 30_000,
  uploadHeapMb: 384,
  /** The last tick that an imported world may be at: 289 days of play, with as much again to come. */
  importedTick: 500_000_000,

  /** The most that a game's `tickRate` can be. */
  tickRate: 60,
  alarmsPerGame: 256,
  /** How far ahead an alarm can be set. */
  alarmDays: 3650,
  /** Unloaded worlds that a process loads at once for their alarms. */
  wakeUpsAtOnce: 32,
  effectsPerTick: 1000,
  /** An effect's name and payload, as JSON. */
  effectBytes: 64 * KIB,
  /** Of each name, in one process. */
  effectsAtOnce: 64,
  /** A try that takes longer counts as failed. */
  effectMs: 30_000,
  /** From this many failures in a row, an effect is shown to the operator. */
  effectFailuresForError: 3,
  /** The input of a command from server code, as it is journalled. */
  serverCommandBytes: 64 * KIB,

  saveIdLength: 256,
  /** What a `SavedRoom`'s snapshot may expand to, and hold: over a million objects of eight fields. */
  roomSaveBytes: 256 * MIB,
  valuesPerRoomSave: 40_000_000,
  /** A stock room has no such limit, so it is far above what an honest client of a `SavedRoom` falls behind. */
  unsentBytesPerRoomClient: 64 * MIB,

  /** Defaults of `--max-load` and `--max-store-mb`. */
  loadPercent: 80,
  storeMb: 1000,
  /** New worlds stop at this share of the store's disk or memory, if `--max-store-mb` is more. */
  storePercentForNewWorlds: 80,
  /** New guests and the growth of histories stop at this share, or at so many times `--max-store-mb`. */
  storePercentForGrowth: 90,
  storeGrowthTimes: 2,
  loadtestRooms: 5000,
  loadtestSeconds: 86_400,
  loadtestWorkers: 64,

  /** Log lines that are kept while standard error takes none. */
  unwrittenLogBytes: 1 * MIB,

  catchUpTicks: 5,
  /** Loads in a row that store nothing new, after which a world is parked. */
  fruitlessLoads: 3,
} as const;
