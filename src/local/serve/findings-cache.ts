import { setTimeout as sleep } from 'node:timers/promises';
import { LRUCache } from 'lru-cache';
import { auditOf, type Findings, linkFindingsOf } from '../../results/report/findings.js';
import type { CrawlSource, WalkOptions } from '../../results/source.js';

export interface FindingsReply<Part extends keyof Findings = keyof Findings> {
  /** How many records have been read. */
  read: number;
  /** Absent until all have been. */
  findings?: Findings[Part];
}

interface Walk {
  read: number;
  findings: Promise<Findings[keyof Findings]>;
  controller: AbortController;
}

const FINDERS: { [Part in keyof Findings]: (source: CrawlSource, options: WalkOptions) => Promise<Findings[Part]> } = {
  links: async (source, options) => linkFindingsOf(source, await source.status(), options),
  audit: auditOf,
};

const KEPT = 16;
const PATIENCE_MS = 500;

/** A large crawl takes longer to read than a call may last, so its walk goes on between calls, and is shared. */
export class FindingsCache {
  readonly #walks = new LRUCache<string, Walk>({ max: KEPT, dispose: ({ controller }) => controller.abort() });

  /** `version` names the crawl, and the state of it that is wanted. */
  async get(part: keyof Findings, version: string, source: CrawlSource): Promise<FindingsReply> {
    const key = `${part} ${version}`;
    const walk = this.#walks.get(key) ?? this.#begin(key, part, source);
    try {
      const findings = await Promise.race([walk.findings, sleep(PATIENCE_MS, undefined)]);
      return { read: walk.read, findings };
    } catch (error) {
      this.#walks.delete(key);
      throw error;
    }
  }

  /** Ends the walks, before their store is closed. */
  async close(): Promise<void> {
    const walks = [...this.#walks.values()];
    this.#walks.clear();
    await Promise.allSettled(walks.map(({ findings }) => findings));
  }

  #begin(key: string, part: keyof Findings, source: CrawlSource): Walk {
    const controller = new AbortController();
    function onRead(count: number): void {
      walk.read += count;
    }
    const findings = FINDERS[part](source, { signal: controller.signal, onRead });
    const walk: Walk = { read: 0, findings, controller };
    this.#walks.set(key, walk);
    return walk;
  }
}
