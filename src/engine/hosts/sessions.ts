import pMap from 'p-map';
import { domainOf } from '../../model/url.js';
import type { SessionRow } from '../../storage/host-rows.js';
import { sessionKey } from '../../storage/keys.js';
import type { Context } from '../context.js';
import { Session } from './session.js';

/** The sessions of the hosts that a turn has work for, by registrable domain. */
export class Sessions {
  readonly #sessions = new Map<string, Session>();

  constructor(private readonly context: Context) {}

  of(host: string): Session {
    const session = this.#sessions.get(domainOf(host));
    if (!session) throw new Error(`The cookies of ${host} are not loaded`);
    return session;
  }

  async load(hosts: string[]): Promise<void> {
    const { table, crawl, earlier } = this.context;
    const domains = [...new Set(hosts.map(domainOf))].filter((domain) => !this.#sessions.has(domain));
    const inherits = earlier && crawl.since?.inheritsHeaders && crawl.headersRun === undefined;
    const [rows, earlierRows] = await Promise.all([
      table.get<SessionRow>(domains.map((domain) => sessionKey(crawl.id, domain))),
      inherits ? earlier.store.table.get<SessionRow>(domains.map((domain) => sessionKey(earlier.id, domain))) : [],
    ]);
    for (const [i, domain] of domains.entries()) {
      const session = new Session(this.context, domain);
      if (!rows[i] && earlierRows[i]) session.inherit(earlierRows[i].value);
      session.adopt(rows[i]);
      this.#sessions.set(domain, session);
    }
  }

  keepOnly(needed: Set<Session>): void {
    for (const [domain, session] of this.#sessions) {
      if (!needed.has(session) && !session.hasUnsaved) this.#sessions.delete(domain);
    }
  }

  async save(): Promise<void> {
    const unsaved = [...this.#sessions.values()].filter(({ hasUnsaved }) => hasUnsaved);
    await pMap(unsaved, (session) => session.save(), { concurrency: 32 });
  }

  /** For hosts that are spread: tells the other lanes of new cookies and pauses, and learns of theirs. */
  async exchange(): Promise<void> {
    await this.save();
    const sessions = [...this.#sessions.values()];
    const rows = await this.context.table.get<SessionRow>(
      sessions.map(({ key }) => key),
      { stale: true },
    );
    for (const [i, session] of sessions.entries()) session.adopt(rows[i]);
  }
}
