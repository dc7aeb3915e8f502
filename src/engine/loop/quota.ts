import { type Counts, count, sum } from '../../model/counts.js';
import { COUNT_LIMIT, type Demand } from './survey.js';

export interface Claim extends Demand {
  /** The quota of the turn that is out, and how much of it is stored. Both are empty for an idle lane. */
  quota: Counts;
  used: Counts;
}

const unused = ({ quota, used }: Claim, depth: string | number): number => (quota[depth] ?? 0) - (used[depth] ?? 0);

/**
 * Shares out the pages that are neither stored nor granted, shallowest depth first, and returns each lane's quota.
 * Depths past the open level get only what is left once every URL of that level has a page kept for it.
 * `hidden` is how many such URLs the count may have missed.
 */
export function shareOut(claims: Claim[], unstored: number, openDepth: number, hidden: number): Counts[] {
  const quotas = claims.map((claim) => ({ ...claim.quota }));
  const granted = sum(claims.flatMap((claim) => Object.keys(claim.quota).map((depth) => unused(claim, depth))));
  const isCrowded = claims.some((claim) => Math.max(claim.pages[openDepth] ?? 0, claim.free) >= COUNT_LIMIT);
  const kept = isCrowded ? Infinity : hidden + sum(claims.map((claim) => claim.free));
  const depths = new Set(claims.flatMap((claim) => Object.keys(claim.pages).map(Number)));
  let free = unstored - granted;

  for (const depth of [...depths].sort((a, b) => a - b)) {
    const plenty = Math.floor(free / (2 * claims.length));
    const needs = claims.map((claim, lane) => {
      const waiting = claim.pages[depth] ?? 0;
      return { lane, need: (waiting >= COUNT_LIMIT ? Math.max(waiting, plenty) : waiting) - unused(claim, depth) };
    });
    // The smallest needs go first, so that what they leave of an even share goes to the larger ones.
    const needy = needs.filter(({ need }) => need > 0).sort((a, b) => a.need - b.need);
    for (const [i, { lane, need }] of needy.entries()) {
      const available = Math.max(0, depth > openDepth ? free - kept : free);
      const pages = Math.min(need, Math.ceil(available / (needy.length - i)));
      count(quotas[lane] ?? {}, depth, pages);
      free -= pages;
    }
  }
  return quotas;
}
