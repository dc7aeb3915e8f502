// Prices crawls of the built Lambda bundles on the emulators. docs/cost.md has the method and the figures.
import { parseArgs } from 'node:util';
import { type Counts, count, sum } from '../src/model/counts.js';
import { estimateCost } from '../src/results/cost.js';
import { credentialsOf } from '../test/rig/account.js';
import { postCrawl } from '../test/rig/api.js';
import { startEmulatedStack } from '../test/rig/emulated-stack.js';
import { startSites } from '../test/rig/sites.js';
import { StackTime, until } from '../test/rig/time.js';
import { Bill, type Line } from './cost/bill.js';
import { SCENARIOS, type Scenario } from './cost/scenarios.js';

/** What a call is taken to need on AWS. The emulators' own time comes on top. */
const LATENCY_MS: Record<string, number> = { dynamodb: 5, s3: 40, sqs: 10 };

/** The rows of the table in docs/cost.md, by unit. */
const SERVICES: Record<string, string> = {
  writeUnits: 'DynamoDB writes',
  readUnits: 'DynamoDB reads',
  lambdaGbSeconds: 'Lambda',
  lambdaCalls: 'Lambda',
  transitions: 'Step Functions',
  s3Puts: 'S3 requests',
  s3Gets: 'S3 requests',
};

function print(lines: Line[], pages: number): void {
  const rows = lines.map(({ unit, what, amount, usd }) => [
    `${unit}, ${what}`,
    { amount: Math.round(amount), 'a page': round(amount / pages), '$ a million pages': round((usd / pages) * 1e6) },
  ]);
  console.table(Object.fromEntries(rows));
  const byService: Counts = {};
  for (const { unit, usd } of lines)
    count(byService, SERVICES[unit] ?? 'SQS, logs and API Gateway', (usd / pages) * 1e6);
  console.table(Object.fromEntries(Object.entries(byService).map(([service, usd]) => [service, round(usd, 2)])));
}

const round = (number: number, digits = 3): number => Number(number.toFixed(digits));

/** Returns dollars per million pages. */
async function price({ title, shape, options, speed, isRecrawl, targetUsd }: Scenario, props: object): Promise<number> {
  console.log(`${title}: ${shape.pages} pages, with the stack's time at ${speed}x`);
  const time = new StackTime(speed);
  const [sites, stack] = await Promise.all([startSites(shape, time), startEmulatedStack(props, time)]);
  try {
    const bill = new Bill(stack);
    stack.layers.push(bill.layer, async (call, next) => {
      await time.sleep(LATENCY_MS[call.service] ?? 0);
      return next(call);
    });
    async function run(body: object): ReturnType<typeof postCrawl> {
      bill.open();
      const crawl = await postCrawl(stack.apiUrl, body);
      // Asking the API would go on the bill.
      const isOver = (): boolean => stack.executions.every(({ status }) => status !== 'RUNNING');
      await until('the crawl to end', isOver, { timeoutMs: 3_600_000 });
      return crawl;
    }
    const first = await run({ seeds: sites.seeds, ...options });
    const crawl = isRecrawl ? await run({ since: first.id }) : first;
    const { counts, changes, state, durationMs, usage } = await crawl.stored.status();
    const pages = isRecrawl ? changes?.unchanged : counts.fetched;
    if (pages !== shape.pages) throw new Error(`The crawl is ${state} after ${pages} pages`);

    const lines = bill.close(durationMs);
    const perMillion = (usd: number): number => round((usd / shape.pages) * 1e6, 2);
    const total = perMillion(sum(lines.map(({ usd }) => usd)));
    const { invocations } = stack.host;
    print(lines, shape.pages);
    console.log(
      `It took ${Math.round(durationMs / 1000)} s of the stack's time and ${Math.round(sum(invocations.map(({ cpuMs }) => cpuMs)) / 1000)} s of CPU.`,
      `The largest function held ${Math.round(Math.max(...invocations.map(({ peakMb }) => peakMb)))} MB.`,
    );
    const verdict = targetUsd && `, which ${total <= targetUsd ? 'meets' : 'MISSES'} the target of $${targetUsd}`;
    console.log(
      `$${total} a million pages${verdict ?? ''}.`,
      `The crawl's own estimate is $${perMillion(estimateCost(usage) ?? 0)}.\n`,
    );
    return total;
  } finally {
    await stack.close();
    sites.close();
  }
}

const { values, positionals } = parseArgs({
  allowPositionals: true,
  options: { pages: { type: 'string' }, speed: { type: 'string' }, props: { type: 'string', default: '{}' } },
});
Object.assign(process.env, credentialsOf('test', 'http://127.0.0.1:9'), { AWS_PROFILE: '' });

let usd = 0;
for (const name of positionals.length > 0 ? positionals : Object.keys(SCENARIOS)) {
  const scenario = SCENARIOS[name];
  if (!scenario) throw new Error(`There is no scenario "${name}". Name ${Object.keys(SCENARIOS).join(' or ')}.`);
  const shape = { ...scenario.shape, pages: Number(values.pages ?? scenario.shape.pages) };
  usd = await price({ ...scenario, shape, speed: Number(values.speed ?? scenario.speed) }, JSON.parse(values.props));
}
console.log(`usdPerMillionPages: ${usd}`);
