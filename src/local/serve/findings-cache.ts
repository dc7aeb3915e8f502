import { setTimeout as sleep } from 'node:timers/promises';
import { LRUCache } from 'lru-cache';
import { type Findings, findingsOf } from '../../results/report/findings.js';
import type { CrawlSource } from '../../results/source.js';

export interface FindingsReply {
  /** How many records have been read. */
  read: number;
  /** Absent until all have been. */
  findings?: Findings;
}

interface Walk {
  read: number;
  findings: Promise<Findings>;
  controller: AbortController;
}

const KEPT = 8;
const PATIENCE_MS = 500;

/** A large crawl takes longer to read than a call may last, so its walk goes on between calls, and is shared. */
export class FindingsCache {
  readonly #walks = new LRUCache<string, Walk>({ max: KEPT, dispose: ({ controller }) => controller.abort() });

  async get(key: string, source: CrawlSource): Promise<FindingsReply> {
    const walk = this.#walks.get(key) ?? this.#begin(key, source);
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

  #begin(key: string, source: CrawlSource): Walk {
    const controller = new AbortController();
    function onBatch({ length }: unknown[]): void {
      walk.read += length;
    }
    const findings = source
      .status()
      .then((status) => findingsOf(source, status, { signal: controller.signal, onBatch }));
    const walk: Walk = { read: 0, findings, controller };
    this.#walks.set(key, walk);
    return walk;
  }
}
