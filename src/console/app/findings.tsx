import type { VNode } from 'preact';
import { useState } from 'preact/hooks';
import type { FindingsReply } from '../../local/serve/findings-cache.js';
import { sum } from '../../model/counts.js';
import type { CrawlStatus } from '../../model/status.js';
import { number } from '../../results/figures.js';
import type { Findings } from '../../results/report/findings.js';
import { Damage } from '../sections/summary.js';
import { crawlPath, withQuery } from './api.js';
import { type Resource, useResource } from './hooks.js';
import { Loaded, Loading } from './states.js';

export const recordsIn = ({ counts }: CrawlStatus): number => sum(Object.values(counts));

/** A larger crawl is read through only for someone who asks. */
export const isSmall = (status: CrawlStatus): boolean => recordsIn(status) <= 25_000;

/** The server walks the crawl once for each part and `version`. Until it is done, it answers with how far it is. */
export function useFindings<Part extends keyof Findings>(
  id: string,
  part: Part,
  version: string | undefined,
): Resource<FindingsReply<Part>> {
  const path = version && withQuery(`console/${crawlPath(id, `/${part}`)}`, { version });
  return useResource<FindingsReply<Part>>(path, ({ findings }) => (findings ? undefined : 0));
}

interface FindingsProps<Part extends keyof Findings> {
  status: CrawlStatus;
  part: Part;
  children(findings: Findings[Part]): VNode;
}

export function WithFindings<Part extends keyof Findings>(props: FindingsProps<Part>): VNode {
  const { status, part } = props;
  const [askedAt, setAskedAt] = useState(Date.now);
  const records = recordsIn(status);
  return (
    <Loaded resource={useFindings(status.id, part, status.endedAt ?? String(askedAt))}>
      {({ findings, read }) =>
        findings ? (
          <>
            {status.state === 'running' && (
              <p class="buttons quiet">
                The crawl goes on. This is of its first {number(read)} records.
                <button type="button" onClick={() => setAskedAt(Date.now())}>
                  Read it again
                </button>
              </p>
            )}
            <Damage files={findings.damaged} />
            {props.children(findings)}
          </>
        ) : (
          <Loading>
            {read < records
              ? `Reading the crawl: ${number(read)} of ${number(records)} records…`
              : 'Finding the pages that hold the broken links…'}
          </Loading>
        )
      }
    </Loaded>
  );
}
