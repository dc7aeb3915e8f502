import type { Options } from '../../src/model/options.js';
import type { Shape } from '../../test/rig/sites.js';

export interface Scenario {
  title: string;
  shape: Shape;
  options: Options;
  /** Of the stack's time against the machine's. */
  speed: number;
  /** The site is crawled once off the bill, and the crawl that is priced is `since` that one. */
  isRecrawl?: boolean;
  targetUsd?: number;
}

const PAGE = { pageBytes: 50_000, navigationLinks: 60, contentLinks: 20, foreignShare: 0, latencyMs: 100 };

export const SCENARIOS: Record<string, Scenario> = {
  polite: {
    title: 'One host at one request a second',
    shape: { ...PAGE, hosts: 1, pages: 3600 },
    options: { delayMs: 1000 },
    speed: 15,
    targetUsd: 11,
  },
  unchanged: {
    title: '64 hosts again, with every page unchanged',
    shape: { ...PAGE, hosts: 64, pages: 10_000 },
    options: {},
    speed: 0.25,
    isRecrawl: true,
  },
  broad: {
    title: '64 hosts at full speed',
    shape: { ...PAGE, hosts: 64, pages: 20_000 },
    options: {},
    speed: 0.25,
    targetUsd: 1.8,
  },
};
