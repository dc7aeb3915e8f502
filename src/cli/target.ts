import type { Target } from './types.js';

export interface TargetFlags {
  api?: string;
  /** Of a folder with an unfinished refresh: that, and not the crawl that the folder still reads as. */
  latest?: boolean;
}

export async function withTarget<T>(
  crawl: string,
  { api, latest }: TargetFlags,
  use: (target: Target) => Promise<T>,
): Promise<T> {
  const target =
    api === undefined
      ? await (await import('./in-folder.js')).openTarget(crawl, latest)
      : (await import('./at-api.js')).openTarget(crawl, api);
  try {
    return await use(target);
  } finally {
    await target.close?.();
  }
}
