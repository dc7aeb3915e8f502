import { type Settings, usesBrowser } from '../model/options.js';
import type { ParseOptions } from './examine.js';

// Apart from `examine.ts`, so that a thread need not load the schema of all options.

/** They go to another thread with each page, so the rest of the settings stays behind. */
export function parseOptionsOf(settings: Settings): ParseOptions {
  const { images, userAgent, dropParams, autoLinks, ignoreRobots, checkAssets } = settings;
  return { images, userAgent, dropParams, autoLinks, ignoreRobots, checkAssets, keepsRoutes: usesBrowser(settings) };
}
