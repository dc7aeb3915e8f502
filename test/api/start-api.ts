import { request } from 'undici';
import { onTestFinished, vi } from 'vitest';
import { createApi } from '../../src/api/app.js';
import { type LocalTerms, openLocalBackend } from '../../src/local/backend.js';
import { listen } from '../../src/local/listen.js';
import { MemoryBlobs } from '../../src/local/memory-blobs.js';
import { MemoryTable } from '../../src/local/memory-table.js';

/** The API on loopback, with its crawls in memory, for the length of the test. */
export async function startApi(terms: Partial<LocalTerms> = {}) {
  const owner = { options: { allowRanges: ['127.0.0.0/8'] }, maxCeiling: 1000 };
  const backend = await openLocalBackend({ table: new MemoryTable(), blobs: new MemoryBlobs() }, { owner, ...terms });
  const server = await listen(createApi(backend), 0);
  onTestFinished(() => server.close().then(backend.close));
  async function call(line: string, body?: unknown, headers = {}) {
    const [method, path] = line.split(' ');
    const reply = await request(server.url + path, { method, headers, body: body ? JSON.stringify(body) : undefined });
    return { status: reply.statusCode, headers: reply.headers, json: JSON.parse(await reply.body.text()) };
  }
  const ended = (id: string) =>
    vi.waitUntil(async () => {
      const { json } = await call(`GET /crawls/${id}`);
      return json.state !== 'running' && json;
    }, 30_000);
  const run = async (body: object) => ended((await call('POST /crawls', body)).json.id);
  return { backend, call, ended, run };
}
