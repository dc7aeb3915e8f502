// What the construct and its functions agree on. The construct imports this, so it loads no SDK.
import type { Backend } from '../api/backend.js';

/** The environment variable that holds a `StackConfig`, as JSON. */
export const CONFIG_VARIABLE = 'RIPPLECRAWL_STACK';
/** All objects lie below it, so that a bucket can be shared. */
export const KEY_PREFIX = 'ripplecrawl/';
/** The loop sits out a wait of up to so many seconds, and can be woken from a longer one. */
export const SHORT_WAIT_SECONDS = 10;
export const EVENT_SOURCE = 'ripplecrawl';
export const CRAWL_ENDED = 'Crawl Ended';
export const METRICS = { namespace: 'Ripplecrawl', dimension: 'service' } as const;

export type MetricName = 'PagesFetched' | 'PagesFailed' | 'SecondsWithoutProgress';

export interface StackConfig {
  /** Names the stack's logs and metrics. */
  name: string;
  table: string;
  bucket: string;
  queueUrl: string;
  /** Only the starter has it. The advancer is part of the state machine, and is told it with each step. */
  stateMachine?: string;
  lanes: number;
  maxCeiling: number;
  allowRanges?: string[];
  canRender: boolean;
  retentionMs?: number;
  /** Each is a whole ARN, or a name. */
  headersSecret?: string;
  proxySecret?: string;
}

export function ownerOf({ allowRanges, canRender, maxCeiling }: StackConfig): Backend['owner'] {
  return { options: { allowRanges }, maxCeiling, canRender };
}

/** What the hourly rule of a stack with a retention sends. */
export interface RetentionEvent {
  /** The stack's schedules, each of which keeps its last finished crawl. */
  schedules: string[];
}

/** What an execution carries from step to step. */
export interface Loop {
  crawl: string;
  /** Absent in an execution that only writes an export, or deletes the crawl. */
  run?: number;
  /** Present in one that only writes an export. */
  exportJob?: string;
  /** Of all executions of this run. */
  ticks?: number;
  /** An execution keeps its definition through a deploy, and ends on a value that this does not know. */
  next?: 'level' | 'wait' | 'handOver' | 'export' | 'end';
  waitSeconds?: number;
  depth?: number;
  /** The crawl's segments, and when their number last rose. */
  commits?: number;
  committedAt?: number;
  /** When the open level was opened. */
  openedAt?: number;
  /** Set by the state machine when a step has failed. */
  fault?: { Error?: string; Cause?: string };
}

export interface LoopStep {
  step: 'tick' | 'sleep' | 'handOver' | 'export' | 'announce' | 'fail' | 'delete';
  loop: Loop;
  stateMachine: string;
  /** Of `sleep`. */
  taskToken?: string;
}
