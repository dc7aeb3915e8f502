import pMap from 'p-map';
import { Cookies } from '../../http/cookies.js';
import { LIMITS } from '../../model/limits.js';
import type { SeedOrigin } from '../../model/seeds.js';
import { domainOf } from '../../model/url.js';
import { cookieKey, hostKey, seedKey } from '../../storage/keys.js';
import type { CookieRow, HostRow } from '../../storage/rows.js';
import type { Head } from '../../storage/segment.js';
import type { Context } from '../context.js';
import { Host } from './host.js';

interface Jar {
  cookies: Cookies;
  users: number;
  savedVersion: number;
}

/** The hosts that a turn has work for. Their changes are saved with the next segment. */
export class Hosts {
  readonly #hosts = new Map<string, Host>();
  readonly #jars = new Map<string, Jar>();
  readonly #changed = new Set<Host>();

  /** `diedAt`: the lane's last worker may have sent requests until then that no row tells of. */
  constructor(
    private readonly context: Context,
    private readonly diedAt?: number,
  ) {}

  get(name: string): Host {
    const host = this.#hosts.get(name);
    if (!host) throw new Error(`The host ${name} is not loaded`);
    return host;
  }

  /** One call at a time, and no `unload` while it runs. */
  async load(names: Iterable<string>): Promise<void> {
    const { table, crawl } = this.context;
    const missing = [...new Set(names)].filter((name) => !this.#hosts.has(name));
    if (missing.length === 0) return;
    const domains = [...new Set(missing.map(domainOf))].filter((domain) => !this.#jars.has(domain));
    const [rows, seeds, jars] = await Promise.all([
      table.get<HostRow>(missing.map((name) => hostKey(crawl.id, name))),
      table.get<SeedOrigin>(
        missing.flatMap((name) => ['http', 'https'].map((s) => seedKey(crawl.id, `${s}://${name}`))),
      ),
      table.get<CookieRow>(domains.map((domain) => cookieKey(crawl.id, domain))),
    ]);
    for (const [i, domain] of domains.entries()) {
      const cookies = new Cookies(domain);
      const saved = jars[i]?.value;
      if (saved) cookies.load(saved);
      this.#jars.set(domain, { cookies, users: 0, savedVersion: cookies.version });
    }
    const loadOne = async (name: string, i: number): Promise<void> => {
      const jar = this.#jarOf(domainOf(name));
      const origins = seeds.slice(2 * i, 2 * i + 2).flatMap((row) => row?.value ?? []);
      const host = new Host(this.context, name, jar.cookies, origins, rows[i]?.value);
      jar.users++;
      await host.load();
      if (this.diedAt !== undefined) host.pace.holdUntil(this.diedAt + Math.min(host.gapMs, LIMITS.delayMs));
      this.#hosts.set(name, host);
    };
    await pMap(missing, loadOne, { concurrency: 16 });
  }

  /** Forgets the hosts that are not needed and have nothing to save. */
  unload(isNeeded: (name: string) => boolean): void {
    for (const [name, host] of this.#hosts) {
      if (isNeeded(name) || this.#changed.has(host)) continue;
      this.#hosts.delete(name);
      if (--this.#jarOf(host.cookies.domain).users === 0) this.#jars.delete(host.cookies.domain);
    }
  }

  touch(host: Host): void {
    this.#changed.add(host);
  }

  get hasChanges(): boolean {
    return this.#changed.size > 0;
  }

  takeChanges(): Head {
    const head: Head = { hosts: {}, cookies: {}, newHosts: 0 };
    for (const host of this.#changed) {
      head.hosts[host.name] = host.save();
      if (host.isNew) head.newHosts++;
      host.isNew = false;
      const jar = this.#jarOf(host.cookies.domain);
      if (jar.savedVersion !== jar.cookies.version) head.cookies[jar.cookies.domain] = jar.cookies.save();
      jar.savedVersion = jar.cookies.version;
    }
    this.#changed.clear();
    return head;
  }

  #jarOf(domain: string): Jar {
    const jar = this.#jars.get(domain);
    if (!jar) throw new Error(`The cookies of ${domain} are not loaded`);
    return jar;
  }
}
