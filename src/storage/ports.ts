/** What the engine needs from the place where it runs. `src/local` and `src/aws` each supply all of it. */
export interface Ports extends Store {
  queue: Queue;
  clock: Clock;
  /** Holds the earlier crawl that a crawl consults, if that is not in `table` and `blobs`. */
  earlierStore?: Store;
  /** Billable units used since the last call. They are added to the crawl's counts. */
  meter?: () => Record<string, number>;
}

export interface Store {
  table: Table;
  blobs: Blobs;
}

/** Both parts are ASCII. Rows of one partition (`pk`) are ordered by `sk`. */
export interface Key {
  pk: string;
  sk: string;
}

export interface Row<T> extends Key {
  /** A JSON object. */
  value: T;
  /** 1 for a new row, and one more with each swap. */
  version: number;
}

export interface Range {
  pk: string;
  prefix?: string;
  /** Only rows whose sort key is greater. It need not be a row's key, but it starts with `prefix`. */
  after?: string;
  limit: number;
}

/** Each call takes any number of distinct keys. No call is atomic across rows. */
export interface Table {
  /** In the order of `keys`. Only a `stale` read may miss a finished write. */
  get<T>(keys: Key[], options?: { stale?: boolean }): Promise<(Row<T> | undefined)[]>;
  /** Fewer than `limit` rows means that the range has no more. */
  query<T>(range: Range): Promise<Row<T>[]>;
  put(rows: Row<object>[]): Promise<void>;
  /**
   * Writes each row if the stored version is one less than its own (0: absent), and says which were written.
   * A write whose reply was lost may be reported as `false`, so callers read again before they decide.
   */
  swap(rows: Row<object>[]): Promise<boolean[]>;
  delete(keys: Key[]): Promise<void>;
}

export interface ByteRange {
  offset: number;
  length: number;
}

/** Blobs never change, and are seen whole or not at all. Names are paths with forward slashes. */
export interface Blobs {
  /** Returns `false`, and writes nothing, if the name is taken. */
  create(name: string, bytes: Buffer): Promise<boolean>;
  read(name: string, range?: ByteRange): Promise<Buffer | undefined>;
  /** Removes every blob below a folder, whose name ends in a slash. */
  remove(folder: string): Promise<void>;
}

/** Only a wake-up call: it may be lost, repeated or late. */
export interface TurnMessage {
  crawl: string;
  lane: number;
  turn: number;
}

export interface Queue {
  send(messages: TurnMessage[]): Promise<void>;
}

export interface Clock {
  now(): number;
  /** Returns a function that cancels the call. */
  after(ms: number, call: () => void): () => void;
}

export const systemClock: Clock = {
  now: Date.now,
  after(ms, call) {
    const timer = setTimeout(call, ms);
    return () => clearTimeout(timer);
  },
};
