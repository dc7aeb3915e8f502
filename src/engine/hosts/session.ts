import type { SavedCookies } from '../../http/cookies.js';
import { Cookies } from '../../http/cookies.js';
import { LIMITS } from '../../model/limits.js';
import type { SeedOrigin } from '../../model/seeds.js';
import type { SessionRow } from '../../storage/host-rows.js';
import { sessionKey } from '../../storage/keys.js';
import type { Key, Row } from '../../storage/ports.js';
import { getOne } from '../../storage/table.js';
import type { Context } from '../context.js';

/** More would risk the account. */
const LOGINS_IN_VAIN = 3;

type Shared = Omit<SessionRow, keyof SavedCookies | 'headersRun'>;

/** What the lanes share of one registrable domain: its cookies, its login, and the pauses that its hosts ask for. */
export class Session {
  readonly cookies: Cookies;
  isLoggingIn = false;
  /** Another lane is logging in, and is not to be asked about it before this. */
  askAt = 0;
  #shared: Shared = {};
  #version = 0;
  #hasUnsaved = false;
  #syncing: Promise<unknown> = Promise.resolve();

  constructor(
    private readonly context: Context,
    readonly domain: string,
  ) {
    this.cookies = new Cookies(domain);
  }

  get key(): Key {
    return sessionKey(this.context.crawl.id, this.domain);
  }

  get hasUnsaved(): boolean {
    return this.#hasUnsaved || this.cookies.hasUnsaved;
  }

  /** Numbers the session that a request is sent in. */
  get logins(): number {
    return this.#shared.logins ?? 0;
  }

  get mayLogIn(): boolean {
    const { tries = 0, triesWhenServed = 0 } = this.#shared;
    return tries - triesWhenServed < LOGINS_IN_VAIN;
  }

  /** A page was served, so the last login was good. */
  served(): void {
    if (this.#shared.tries !== this.#shared.triesWhenServed) this.#set({ triesWhenServed: this.#shared.tries });
  }

  pauseOf(host: string): number {
    return this.#shared.pauses?.[host] ?? 0;
  }

  pause(host: string, until: number): void {
    this.#set({ pauses: this.#laterPauses({ [host]: until }) });
  }

  /** A request of this session was sent to sign in. Returns whether a login may help. */
  lose(logins: number): boolean {
    if (logins === this.logins && this.mayLogIn) this.#set({ lost: logins });
    return logins < this.logins || this.#shared.lost === logins;
  }

  /** The origin to log in at before a host with these seeds is asked for anything, if any. */
  loginDue(seeds: SeedOrigin[]): string | undefined {
    const { origins = [] } = this.#shared;
    const first = seeds.find(({ origin }) => !origins.includes(origin));
    return first?.origin ?? (this.#shared.lost === this.logins ? (seeds[0]?.origin ?? origins[0]) : undefined);
  }

  /** Returns whether this lane is the one to log in. It is not if another has done so meanwhile, or is at it. */
  async claimLogin(seeds: SeedOrigin[]): Promise<boolean> {
    const { clock, lane } = this.context;
    await this.#update(true, () => {
      const { claim } = this.#shared;
      const isTaken = claim && claim.lane !== lane && claim.until > clock.now();
      return isTaken || !this.loginDue(seeds) ? undefined : { claim: { lane, until: clock.now() + LIMITS.handlerMs } };
    });
    return this.#shared.claim?.lane === lane && this.loginDue(seeds) !== undefined;
  }

  /** `origin` is absent if the login failed. `wasTried`: the site saw the password. */
  async endLogin(origin: string | undefined, wasTried: boolean): Promise<void> {
    const { logins = 0, tries = 0, origins = [] } = this.#shared;
    const success = origin && { logins: logins + 1, origins: [...new Set([...origins, origin])] };
    await this.#update(false, () => ({ claim: undefined, tries: tries + Number(wasTried), ...success }));
  }

  /** Starts from the cookies of the earlier crawl. */
  inherit({ cookies, storage }: SessionRow): void {
    this.cookies.load({ cookies, storage });
    this.#hasUnsaved = true;
  }

  adopt(row: Row<SessionRow> | undefined): void {
    if (!row || row.version <= this.#version) return;
    this.#version = row.version;
    if (row.value.headersRun !== this.context.crawl.headersRun) return;
    const { cookies, storage, changedAt, headersRun, ...shared } = row.value;
    const higher = (name: 'lost' | 'triesWhenServed'): number | undefined =>
      Math.max(shared[name] ?? 0, this.#shared[name] ?? 0) || undefined;
    this.cookies.load(row.value);
    this.#shared = {
      ...shared,
      pauses: this.#laterPauses(shared.pauses),
      lost: higher('lost'),
      triesWhenServed: higher('triesWhenServed'),
    };
  }

  save(): Promise<void> {
    return this.#update(false, () => (this.hasUnsaved ? {} : undefined));
  }

  #set(changes: Shared): void {
    this.#shared = { ...this.#shared, ...changes };
    this.#hasUnsaved = true;
  }

  #laterPauses(more: Record<string, number> = {}): Record<string, number> {
    const now = this.context.clock.now();
    const all = [...Object.entries(this.#shared.pauses ?? {}), ...Object.entries(more)];
    return Object.fromEntries(all.filter(([, until]) => until > now).sort(([, a], [, b]) => a - b));
  }

  /** Writes the row with a change, merged with whatever other lanes have written. One runs at a time. */
  #update(readFirst: boolean, change: () => Shared | undefined): Promise<void> {
    const { table, crawl } = this.context;
    const run = async (): Promise<void> => {
      for (let isCurrent = !readFirst; ; isCurrent = false) {
        if (!isCurrent) this.adopt(await getOne<SessionRow>(table, this.key));
        const changes = change();
        if (!changes) return;
        const [version, written] = [this.#version + 1, this.#shared];
        const write = async (saved: SavedCookies): Promise<boolean> => {
          const value: SessionRow = { ...saved, ...this.#shared, ...changes, headersRun: crawl.headersRun };
          return (await table.swap([{ ...this.key, value, version }]))[0] === true;
        };
        if (!(await this.cookies.saveWith(write))) continue;
        this.#hasUnsaved = written !== this.#shared;
        if (version >= this.#version) this.#shared = { ...this.#shared, ...changes };
        this.#version = Math.max(this.#version, version);
        return;
      }
    };
    const done = this.#syncing.then(run);
    this.#syncing = done.catch(() => {});
    return done;
  }
}
