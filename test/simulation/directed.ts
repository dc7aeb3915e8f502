import type { Row } from '../../src/storage/ports.js';
import { seededRandom } from '../support/random.js';
import { times } from '../support/site.js';
import { type Setup, Simulation } from './simulation.js';
import type { SimPage, Sites } from './sites.js';
import { NO_FAULTS, type Process } from './world.js';

export const url = (path: string | number, host = 'one') => `http://${host}.example/${path}`;

/** A simulation with no faults but those that the test sets up. */
export function calm(sites: Sites, lanes = 1, more: Partial<Setup> = {}) {
  return new Simulation(seededRandom(1), { sites, lanes, loops: 1, faults: NO_FAULTS, ...more });
}

/** A home page that links to so many others. */
export function star(size: number, page: Partial<SimPage> = {}, host = 'one'): Sites {
  const leaves = times(size, (i) => url(i, host));
  return new Map([
    [url('', host), { ms: 1, links: leaves }],
    ...leaves.map((leaf) => [leaf, { ms: 20, links: [], ...page }] as const),
  ]);
}

/** Names a call to the store by what it touches, such as `swap urls` or `create segments`. */
export function stepOf(name: string, subject: unknown) {
  const key = typeof subject === 'string' ? subject : ([subject].flat()[0] as Row<unknown> | undefined)?.pk;
  return `${name} ${/warc|segments|urls|frontier|lanes|hosts|crawls/.exec(key ?? '')}`;
}

/** Does something to the process that is about to take a step for the nth time. */
export function atStep({ world }: Simulation, step: string, nth: number, act: (process: Process) => unknown) {
  let count = 0;
  world.onCall = (name, subject, process) => stepOf(name, subject) === step && ++count === nth && act(process);
}

export const fetchedIn = ({ records }: { records: { url: string; state: string }[] }) =>
  records.filter(({ state }) => state === 'fetched').map((record) => record.url);
