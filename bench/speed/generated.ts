import { spawn } from 'node:child_process';
import { fileURLToPath } from 'node:url';
import { freePort, waitFor } from './ports.js';

export const LEVELS = 12;
export const LEVEL_WIDTH = 200;
export const SMALL_PAGE_BYTES = 740;
export const SITEMAPS = 10;
export const SITEMAP_URLS = 50_000;

/** Linux answers on all of 127.0.0.0/8. */
export const addressOf = (host: number): string => `127.1.${Math.floor(host / 250)}.${(host % 250) + 1}`;

/** Serves the generated sites from another process while `use` runs. */
export async function withGenerated(
  hosts: number,
  use: (originOf: (host: number) => string) => Promise<void>,
): Promise<void> {
  const port = await freePort();
  const script = fileURLToPath(new URL('generated-server.ts', import.meta.url));
  const server = spawn(process.execPath, ['--import', 'tsx', script, String(port), String(hosts)], {
    stdio: 'inherit',
  });
  const originOf = (host: number): string => `http://${addressOf(host)}:${port}`;
  try {
    await waitFor(originOf(hosts - 1));
    await use(originOf);
  } finally {
    server.kill();
  }
}
