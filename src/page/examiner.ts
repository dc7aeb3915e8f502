import type { Settings } from '../model/options.js';
import type { StoredResponse } from '../storage/warc.js';
import { type Packed, type Parsed, parseOptionsOf } from './examine.js';
import { examine } from './examine.task.js';

export class Examiner {
  constructor(
    private readonly settings: Settings,
    _mayStartThread?: boolean,
  ) {}

  examine(response: StoredResponse): Promise<Parsed & Packed> {
    return examine({ ...response, options: parseOptionsOf(this.settings) });
  }

  async close(): Promise<void> {}
}
