import { ADDRCONFIG, type LookupAddress } from 'node:dns';
import { lookup } from 'node:dns/promises';
import { isIP } from 'node:net';
import ipaddr from 'ipaddr.js';
import { LRUCache } from 'lru-cache';
import { FetchError } from '../model/failure.js';
import { isShortage } from './fetch-error.js';

const GLOBAL_IPV6 = ipaddr.parseCIDR('2000::/3');

/** Whether an address is public, or in one of the allowed ranges. */
export function isAllowedAddress(address: string, allowedRanges: readonly string[] = []): boolean {
  const ip = ipaddr.process(address);
  const isIn = (range: [ipaddr.IPv4 | ipaddr.IPv6, number]): boolean =>
    range[0].kind() === ip.kind() && ip.match(range);
  const isPublic = ip.range() === 'unicast' && (ip.kind() === 'ipv4' || isIn(GLOBAL_IPV6));
  return isPublic || allowedRanges.some((range) => isIn(ipaddr.parseCIDR(range)));
}

export type Resolver = (hostname: string) => Promise<LookupAddress[]>;

/** IPv4 comes first, because many machines have an IPv6 address that leads nowhere. */
async function systemResolver(hostname: string): Promise<LookupAddress[]> {
  // The hint leaves out a family in which this machine has no address, but a local server may listen on `::1` alone.
  const found = await lookup(hostname, { all: true, hints: hostname === 'localhost' ? 0 : ADDRCONFIG });
  return found.sort((a, b) => a.family - b.family);
}

/** Keeps connections away from non-public addresses. It judges the very addresses that the socket is then given. */
export class Guard {
  /** Lookups share a few threads with compression and files, so each name is asked for once a minute. */
  readonly #names = new LRUCache<string, Promise<LookupAddress[]>>({ max: 5000, ttl: 60_000 });

  constructor(
    private readonly allowedRanges: readonly string[] = [],
    private readonly resolver: Resolver = systemResolver,
  ) {}

  /** The addresses that may be connected to for a name or a literal. */
  async addressesOf(hostname: string, isTrusted: boolean): Promise<LookupAddress[]> {
    const all = await this.#resolve(hostname);
    const allowed = isTrusted ? all : all.filter(({ address }) => isAllowedAddress(address, this.allowedRanges));
    if (allowed.length === 0) throw new FetchError('private-address', `${hostname} is not a public address`);
    return allowed;
  }

  /** A proxy resolves names itself, and may know some that we cannot. Those that we can resolve are judged here. */
  async checkBeforeProxy(hostname: string): Promise<void> {
    await this.addressesOf(hostname, false).catch((error: unknown) => {
      if (error instanceof FetchError || isShortage(error)) throw error;
    });
  }

  async #resolve(hostname: string): Promise<LookupAddress[]> {
    const family = isIP(hostname);
    if (family) return [{ address: hostname, family }];
    const cached = this.#names.get(hostname);
    if (cached) return cached;
    const found = this.resolver(hostname);
    this.#names.set(hostname, found);
    found.catch(() => this.#names.delete(hostname));
    return found;
  }
}
