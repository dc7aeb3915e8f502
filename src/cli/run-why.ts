import type { PageRecord } from '../model/record.js';
import { toSeed } from '../model/seeds.js';
import { counted, number } from '../results/figures.js';
import { type Explanation, explain } from '../results/why.js';
import { type TargetFlags, withTarget } from './target.js';
import { printable } from './terminal.js';

export async function runWhy(crawl: string, url: string, flags: TargetFlags & { json?: boolean }): Promise<void> {
  const { request } = toSeed(url);
  const explanation = await withTarget(crawl, flags, ({ source }) => explain(source, request));
  console.log(flags.json ? JSON.stringify(explanation, null, 2) : printable(describe(explanation).join('\n')));
}

function describe({ url, record, chain, attempts, reason, message }: Explanation): string[] {
  const lines = [
    record
      ? `${url} ${record.state === 'failed' ? 'has' : 'is'} ${record.state}, at depth ${record.depth}.`
      : `${url} is not in the crawl.`,
  ];
  if (reason) lines.push(`  ${reason}: ${message}`);
  if (record?.location) lines.push(`  It redirects to ${record.location}`);
  if (chain.length > 0) lines.push('', record ? 'From the seed:' : 'The nearest page that names it, from the seed:');
  for (const [i, step] of chain.entries()) lines.push(`  ${step.depth}  ${arrowFrom(chain[i - 1])}${step.url}`);
  if (attempts.length > 0) lines.push('', `${counted(attempts.length, 'attempt')}:`);
  for (const { startedAt, durationMs = 0, status, message } of attempts) {
    lines.push(`  ${new Date(startedAt).toISOString()}  ${number(durationMs)} ms  ${message ?? `HTTP ${status}`}`);
  }
  return lines;
}

function arrowFrom(parent: PageRecord | undefined): string {
  if (!parent) return '';
  return parent.state === 'redirected' ? 'redirects to ' : 'links to ';
}
