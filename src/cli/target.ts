import type { Target } from './types.js';

export interface TargetFlags {
  api?: string;
}

export async function withTarget<T>(
  crawl: string,
  { api }: TargetFlags,
  use: (target: Target) => Promise<T>,
): Promise<T> {
  const target =
    api === undefined
      ? await (await import('./in-folder.js')).openTarget(crawl)
      : (await import('./at-api.js')).openTarget(crawl, api);
  try {
    return await use(target);
  } finally {
    await target.close?.();
  }
}
