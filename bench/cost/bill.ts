import { type Counts, count, sum } from '../../src/model/counts.js';
import { PRICES } from '../../src/results/cost.js';
import type { EmulatedStack } from '../../test/rig/emulated-stack.js';
import type { Invocation } from '../../test/rig/lambda.js';
import type { Layer } from '../../test/rig/proxy.js';
import { Capacity } from './capacity.js';

/** With those that a crawl's own estimate leaves out. */
const ALL_PRICES = { ...PRICES, logBytes: 0.5 / 2 ** 30, events: 1e-6, apiRequests: 3.5e-6 };

/** Lambda gives a function one whole core at this size, and less in proportion below it. */
const MB_PER_CORE = 1769;
/** What Lambda itself logs of each invocation. */
const PLATFORM_LOG_BYTES = 700;
/** An event source keeps about five polls of 20 s open on its queue, with or without messages. */
const IDLE_POLLS_PER_SECOND = 5 / 20;

/**
 * The time on the stack's clock, which holds all waiting, and the CPU time again as far as the function's share of
 * a core would have stretched it. On Lambda much of that would overlap with the waiting, so this errs high.
 */
function billedMs({ spec, durationMs, cpuMs }: Invocation, speed: number): number {
  const stretch = Math.max(1, MB_PER_CORE / spec.memoryMb);
  return Math.ceil(durationMs + cpuMs * Math.max(0, stretch - speed));
}

export interface Line {
  unit: string;
  what: string;
  amount: number;
  usd: number;
}

/** All that AWS would charge for what a stack has done. */
export class Bill {
  #amounts: Counts = {};
  readonly #capacity = new Capacity();

  constructor(private readonly stack: EmulatedStack) {}

  /** Forgets all that the stack has done so far. */
  open(): void {
    const { host, executions } = this.stack;
    this.#amounts = {};
    for (const list of [host.invocations, host.logs, executions]) list.length = 0;
  }

  readonly layer: Layer = async (call, next) => {
    const reply = await next(call);
    const { service, action } = call;
    if (service === 'dynamodb') {
      const output = action === 'Query' ? JSON.parse(String(reply?.body ?? '{}')) : {};
      const charges = this.#capacity.chargesOf(call, reply?.status !== 200, output);
      for (const { unit, what, amount } of charges) this.#add(unit, what, amount);
    } else if (service === 's3') this.#add(/^(Get|Head)/.test(action) ? 's3Gets' : 's3Puts', action);
    else if (service === 'events') this.#add('events', action);
    // The rig's poller asks far more often than Lambda's does.
    else if (service === 'sqs' && action !== 'ReceiveMessage') this.#add('sqsRequests', action);
    return reply;
  };

  /** Call it once, when the crawl is over. The lines come dearest first. */
  close(durationMs: number): Line[] {
    const { host, executions, template } = this.stack;
    for (const invocation of host.invocations) {
      const { name, memoryMb } = invocation.spec;
      const what = /Starter|Fetcher|Advancer/.exec(name)?.[0].toLowerCase() ?? name;
      this.#add('lambdaCalls', what);
      this.#add('lambdaGbSeconds', what, (billedMs(invocation, host.time.speed) / 1000) * (memoryMb / 1024));
      this.#add('logBytes', 'all', PLATFORM_LOG_BYTES);
      if (what === 'starter') this.#add('apiRequests', 'all');
      if (name === template.eventSource().function) this.#add('sqsRequests', 'ReceiveMessage');
    }
    this.#add('sqsRequests', 'ReceiveMessage', (durationMs / 1000) * IDLE_POLLS_PER_SECOND);
    this.#add('logBytes', 'all', Buffer.byteLength(host.logs.join('\n')));
    this.#add('transitions', 'all', sum(executions.map(({ states }) => states.length + 2)));
    const lines = Object.entries(this.#amounts).map(([name, amount]) => {
      const [unit, what] = name.split(':') as [keyof typeof ALL_PRICES, string];
      return { unit, what, amount, usd: amount * ALL_PRICES[unit] };
    });
    return lines.sort((a, b) => b.usd - a.usd);
  }

  #add(unit: keyof typeof ALL_PRICES, what: string, amount = 1): void {
    count(this.#amounts, `${unit}:${what}`, amount);
  }
}
