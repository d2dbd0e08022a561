/** What a process did in its last whole second. */
export interface Second {
  /** Counts up from the start of the process. */
  number: number;
  /** The share of the time, 0 to 1, for which the process or its loop had no time to spare. */
  load: number;
  /** Of all threads. 1 is a whole core. */
  cpu: number;
  memoryBytes: number;
  heapBytes: number;
  /** For each turn of the loop, how long it took to step and publish every room. */
  ticksMs: number[];
  commitsMs: number[];
  droppedTicks: number;
}

export interface FailingEffect {
  key: string;
  name: string;
  worldId: string;
  /** In milliseconds since 1970. */
  askedAt: number;
  failures: number;
  /** The start of the last error's message. */
  error: string;
}

export interface ProcessReport {
  rooms: number;
  players: number;
  state: 'open' | 'full' | 'drained' | 'waiting for the store' | 'stopping';
  second: Second;
  /** Since the process started. */
  droppedTicks: number;
  slowedWorlds: number;
  /** Its number among the workers of `--processes`. */
  worker?: number;
  /** What the store says that its operator should know, such as that it goes on without its replica. */
  storeAlerts?: string[];
  /** Absent while there are none. */
  failingEffects?: { count: number; oldest: FailingEffect[] };
}

export interface StoreSize {
  usedBytes: number;
  /** From this size on, new worlds are refused. A server that has only SavedRooms refuses none. */
  limitBytes?: number;
}

/** The answer of `GET /api/ops`. */
export interface OpsInfo {
  processes: (ProcessReport & { id: string })[];
  /** While the store is away this is absent, and so are the other processes. */
  store?: StoreSize;
}
