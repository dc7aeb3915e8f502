import { setTimeout as sleep } from 'node:timers/promises';
import { expect, test } from 'vitest';
import { withSharedPace } from '../../src/engine/hosts/third-party.js';
import { MemoryTable } from '../../src/local/memory-table.js';
import { systemClock } from '../../src/storage/ports.js';
import { times } from '../support/site.js';

function lanesOf(settings, gapMs = 0) {
  const context = { table: new MemoryTable(), clock: systemClock, crawl: { id: 'c', settings } as never };
  return (send) => withSharedPace(context, { name: 'cdn.example', gapMs }, new AbortController().signal, send);
}

test('all lanes together keep to hostConcurrency', async () => {
  const ask = lanesOf({ hostConcurrency: 2, timeoutMs: 30_000 });
  let [open, most] = [0, 0];
  async function send() {
    most = Math.max(most, ++open);
    await sleep(5);
    open--;
  }
  await Promise.all(times(5, () => ask(send)));
  expect(most).toBe(2);
});

test('all lanes together keep to the delay', async () => {
  const ask = lanesOf({ hostConcurrency: 4, timeoutMs: 30_000 }, 150);
  const began = Date.now();
  await Promise.all(times(2, () => ask(async () => {})));
  expect(Date.now() - began).toBeGreaterThanOrEqual(150);
});

test('the request of a lane that died counts only until its time is up', async () => {
  const ask = lanesOf({ hostConcurrency: 1, timeoutMs: 50 });
  void ask(() => new Promise(() => {}));
  expect(await ask(async () => 'sent')).toBe('sent');
});
