import { expect, test } from 'vitest';
import { examine } from '../../src/page/examine.task.js';
import { defineTask } from '../../src/page/pool.js';
import { handOver } from '../../src/page/pool-message.js';
import { PoolThread } from '../../src/page/pool-thread.js';
import { unpackResponse } from '../../src/storage/warc.js';

const options = { userAgent: 'test', autoLinks: true };
const page = (name: string) => ({
  url: 'http://site.test/',
  status: 200,
  headers: { 'content-type': 'text/html' },
  body: Buffer.from(`padding<a href="${name}">`).subarray('padding'.length),
  options,
});
const endless = () => Buffer.from(Array.from({ length: 1_000_000 }, (_, i) => `<a href=?${i}>`).join(''));
const notHere = () => expect.unreachable('A task with limits runs on another thread');

test('answers each call from another thread with its own output, buffers included', async () => {
  const onThread = defineTask('page/examine', notHere, { ms: 60_000, megabytes: 2000 });
  const names = Array.from({ length: 40 }, (_, i) => `p${i}`);
  const outputs = await Promise.all(names.map((name, i) => (i % 2 ? examine : onThread)(page(name))));
  expect(outputs.map(({ outlinks }) => outlinks.links)).toEqual(names.map((name) => [`http://site.test/${name}`]));
  expect(outputs.map(({ warc }) => String(unpackResponse(warc).body))).toEqual(names.map((n) => `<a href="${n}">`));
  await expect(onThread({ ...page('p'), headers: null })).rejects.toThrow(/content-type/);
});

test('a job that breaks its limit fails alone', async () => {
  const body = endless();
  const hasty = defineTask('page/examine', notHere, { ms: 1, megabytes: 2000 });
  const [slow, next] = await Promise.allSettled([hasty({ ...page('p'), body }), examine(page('next'))]);
  expect(slow.reason.message).toBe('It takes longer than 0.001 s');
  expect(next.value.outlinks.links).toEqual(['http://site.test/next']);
});

test('a body that is handed over is never read as the empty buffer that it leaves behind', async () => {
  const bodyOf = (html: string) => Buffer.alloc(html.length, html);
  const [first, second] = [bodyOf('<a href="first">'), bodyOf('<a href="second">')];
  for (const body of [first, second]) handOver(body);
  const onThread = defineTask('page/examine', notHere, { ms: 60_000, megabytes: 2000 });
  expect((await onThread({ ...page('p'), body: first })).outlinks.links).toEqual(['http://site.test/first']);
  expect(first).toHaveLength(0);

  const thread = new PoolThread('./dist/bin/pool-worker.js', {
    onRoom() {},
    onEnd: (jobs) => expect(jobs).toEqual([]),
  });
  const run = (task, input) => new Promise((resolve, reject) => thread.add({ task, input, resolve, reject }));
  const hasty = defineTask('page/examine', notHere, { ms: 1, megabytes: 2000 });
  const jobs = [run(hasty, { ...page('p'), body: endless() }), run(examine, { ...page('p'), body: second })];
  expect((await Promise.allSettled(jobs))[1].reason.message).toBe('Its thread ended before it began');
});
