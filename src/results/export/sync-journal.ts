import { appendFileSync, existsSync, readdirSync, readFileSync, rmSync } from 'node:fs';
import { join } from 'node:path';
import { makeFolder, writeTo } from '../destination.js';
import { joined, jsonLines, toJsonLine } from './json-lines.js';

/** A file that a sync wrote. */
export interface SyncedFile {
  /** Below the folder. */
  name: string;
  /** Of its page's request. */
  id: string;
  /** The seed that led to its page. Without it, that a crawl lacks the page says nothing. */
  seed?: string;
  /** Stands for the body and options that it was made from, and for the file as it was then. */
  stamp?: string;
}

const JOURNAL = 'files.jsonl';
/** No name that an export gives leaves the folder, or has a part that starts with a dot. */
const OWN_NAME = /^(?:[^./\\:][^/\\:]*\/)+[^./\\:][^/\\:]*$/;

/**
 * The files that syncs have written into a folder. Each is added to the journal before it is written, and taken out
 * only after it is deleted, so that a kill never leaves one of them unknown.
 */
export class SyncJournal {
  readonly files = new Map<string, SyncedFile>();
  /** Holds the journal, and drafts. */
  readonly home: string;
  readonly #path: string;

  constructor(folder: string) {
    this.home = join(folder, '.ripplecrawl-sync');
    this.#path = join(this.home, JOURNAL);
  }

  /** Reads the journal, and clears away the drafts that a kill has left. */
  async open(): Promise<void> {
    await makeFolder(this.home);
    for (const name of readdirSync(this.home)) if (name.endsWith('.part')) rmSync(join(this.home, name));
    for (const line of existsSync(this.#path) ? readFileSync(this.#path, 'utf8').split('\n') : []) {
      const file = parseLine(line);
      if (file && OWN_NAME.test(file.name)) this.files.set(file.name, file);
    }
  }

  /** The line starts with its line break, so that it is whole even after one that a kill has cut. */
  add(file: SyncedFile): void {
    appendFileSync(this.#path, `\n${toJsonLine(file)}`);
    this.files.set(file.name, file);
  }

  /** Writes the journal anew, with one line for each file. */
  save(): Promise<void> {
    return writeTo(this.#path, joined(jsonLines(this.files.values())));
  }
}

function parseLine(line: string): SyncedFile | undefined {
  try {
    return JSON.parse(line);
  } catch {
    return undefined;
  }
}
