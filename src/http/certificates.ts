import { constants, X509Certificate } from 'node:crypto';
import tls, { type SecureContext } from 'node:tls';
import { LRUCache } from 'lru-cache';

/** How many certificates may be missing between those that a server sends and a root. */
const MOST_MISSING = 3;
const PEM = /-----BEGIN CERTIFICATE-----[^-]+-----END CERTIFICATE-----/g;

/** The authorities that a crawl trusts, and the intermediate certificates that servers fail to send. */
export class Certificates {
  #usualContext?: SecureContext;
  #parsedRoots?: X509Certificate[];
  /** By the URL of the first missing certificate, which many sites share. */
  readonly #completed = new LRUCache<string, SecureContext>({ max: 50, fetchMethod: (url) => this.#fetchChain(url) });

  constructor(
    private readonly ca: string | undefined,
    private readonly download: (url: string) => Promise<Buffer>,
  ) {}

  get context(): SecureContext {
    this.#usualContext ??= createContext(this.ca ? this.#roots() : undefined);
    return this.#usualContext;
  }

  /** A context that also knows what lies between a server's certificates and a trusted root, if anything does. */
  async complete(leaf: X509Certificate | undefined): Promise<SecureContext | undefined> {
    let last = leaf;
    while (last?.issuerCertificate) last = last.issuerCertificate;
    const url = issuerUrlOf(last);
    return url ? this.#completed.fetch(url) : undefined;
  }

  /** What is given to a context as an authority is trusted, so each signature up to a root is checked here first. */
  async #fetchChain(firstUrl: string): Promise<SecureContext | undefined> {
    this.#parsedRoots ??= this.#roots().map((pem) => new X509Certificate(pem));
    const chain: X509Certificate[] = [];
    for (let url: string | undefined = firstUrl; url && chain.length < MOST_MISSING; url = issuerUrlOf(chain.at(-1))) {
      const issuer = new X509Certificate(await this.download(url));
      const previous = chain.at(-1);
      if (!issuer.ca || (previous && !isSignedBy(previous, issuer))) break;
      chain.push(issuer);
      if (this.#parsedRoots.some((root) => isSignedBy(issuer, root))) {
        return createContext([...this.#roots(), ...chain.map(String)]);
      }
    }
    return undefined;
  }

  #roots(): string[] {
    // Node 22 and later can tell of NODE_EXTRA_CA_CERTS too.
    const usual = (tls as { getCACertificates?(): string[] }).getCACertificates?.() ?? tls.rootCertificates;
    return [...usual, ...(this.ca?.match(PEM) ?? [])];
  }
}

/** As browsers do, it connects to servers that lack the secure renegotiation of RFC 5746. */
const createContext = (ca?: string[]): SecureContext =>
  tls.createSecureContext({ ca, secureOptions: constants.SSL_OP_LEGACY_SERVER_CONNECT });

const issuerUrlOf = (certificate: X509Certificate | undefined): string | undefined =>
  /^CA Issuers - URI:(http:\S+)/m.exec(certificate?.infoAccess ?? '')?.[1];

const isSignedBy = (certificate: X509Certificate, issuer: X509Certificate): boolean =>
  certificate.checkIssued(issuer) && certificate.verify(issuer.publicKey);
