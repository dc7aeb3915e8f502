import { Token } from 'aws-cdk-lib';
import type { Schedule } from 'aws-cdk-lib/aws-events';
import type { NamedExport } from '../src/api/exports.js';
import { withOwnerOptions } from '../src/api/owner.js';
import { parseRunRequest } from '../src/api/run-request.js';
import type { Firing } from '../src/api/schedules.js';
import { ownerOf, type StackConfig } from '../src/aws/config.js';
import { messageOf } from '../src/model/errors.js';
import type { Options, OWNER_OPTIONS } from '../src/model/options.js';
import type { RequestInput } from '../src/model/request.js';

export interface ScheduleProps extends Omit<Options, (typeof OWNER_OPTIONS)[number]> {
  /** When to crawl, in UTC, such as `Schedule.cron({ hour: '3', minute: '0' })`. */
  readonly schedule: Schedule;

  /** @default - the seeds of the crawler module */
  readonly seeds?: RequestInput[];

  /**
   * Written to S3 each time that a crawl finishes.
   * @default - none
   */
  readonly exports?: Partial<NamedExport>[];
}

/** EventBridge's limit on the input of a rule's target. */
const INPUT_CHARACTERS = 8192;
const NAME = /^[\w.-]{1,64}$/;

const isCredential = ([name, value]: [string, string]): boolean =>
  /authorization|cookie|api-?key|token/i.test(name) && !Token.isUnresolved(value);

/** Checks at synth what the starter would otherwise refuse each night. */
export function firingOf(
  name: string,
  { schedule, labels, ...given }: ScheduleProps,
  config: StackConfig,
  hasModule: boolean,
): Firing {
  const firing = { body: { labels: { ...labels, schedule: name }, ...given }, schedule: name };
  try {
    if (!NAME.test(name)) throw new Error('Its id has up to 64 letters, digits, dots, hyphens and underscores');
    if (!schedule?.expressionString) throw new Error('schedule must be a Schedule from aws-cdk-lib/aws-events');
    if ('since' in given || 'replay' in given) throw new Error('It picks the earlier crawl by itself');
    if (!given.seeds?.length && !hasModule) throw new Error('It needs seeds, as the stack has no crawler module');
    const [credential] = Object.entries(given.headers ?? {}).find(isCredential) ?? [];
    if (credential) throw new Error(`Its ${credential} header would stand in the template. Keep it in headersSecret.`);
    if (JSON.stringify(firing).length > INPUT_CHARACTERS) {
      throw new Error(
        `Its seeds and options may have ${INPUT_CHARACTERS} characters. Move them to the crawler module.`,
      );
    }
    const { options } = parseRunRequest(withoutTokens(firing.body), 'start');
    withOwnerOptions({ owner: ownerOf(config) }, options);
  } catch (cause) {
    throw new Error(`The schedule ${name}: ${messageOf(cause)}`, { cause });
  }
  return firing;
}

/** A value that only the deploy knows, such as a secret, is checked when the schedule fires. */
function withoutTokens(body: object): Record<string, unknown> {
  const isKnown = (value: unknown): boolean => !Token.isUnresolved(value);
  const known = (name: string, value: unknown): unknown => {
    if (value instanceof RegExp) throw new Error(`Write the pattern ${value} as text`);
    if (!isKnown(value) || !isKnown(name)) return undefined;
    return Array.isArray(value) ? value.filter(isKnown) : value;
  };
  return JSON.parse(JSON.stringify(body, known));
}
