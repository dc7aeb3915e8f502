import fc from 'fast-check';
import { expect, test } from 'vitest';
import { keyOf, toRequest } from '../../src/model/request.js';
import { hostOf, normalizeUrl, originOf, pathAndQueryOf, routeOf } from '../../src/model/url.js';
import { LinkResolver } from '../../src/page/links.js';
import { Scopes } from '../../src/policy/scope.js';
import { fileNameOf } from '../../src/results/export/file-name.js';

const SEEDED = { seed: 20_270_104, numRuns: Number(process.env.PROPERTY_RUNS ?? 1000) };

const joined = (pieces: string[], maxLength: number) =>
  fc.array(fc.constantFrom(...pieces), { maxLength, size: 'max' }).map((all) => all.join(''));
const href = joined(
  ['a', 'B', 'x.html', '/', '//', '.', '..', '%2e', '\\', '?', '#', ' ', '\t', ':', '@', 'é', '-', 'http:'],
  7,
);
const url = fc
  .webUrl({ withQueryParameters: true, withFragments: true, authoritySettings: { withPort: true, withUserInfo: true } })
  .filter((text) => URL.canParse(text) && !routeOf(text));

test('a key is what a browser would request, and is its own key', () => {
  fc.assert(
    fc.property(url, (text) => {
      const key = keyOf(toRequest(text));
      const { origin, host, pathname, search } = new URL(text);
      expect([originOf(key), hostOf(key), pathAndQueryOf(key).replace(/^([^?]*)\?$/, '$1')]).toEqual([
        origin,
        host,
        pathname + search,
      ]);
      expect(keyOf(toRequest(`${key}#other`))).toBe(key);
    }),
    SEEDED,
  );
});

test('requests with different bodies have different keys', () => {
  const keyFor = (body: string) => keyOf(toRequest({ url: 'https://a.example/', body }));
  fc.assert(
    fc.property(fc.string(), fc.string(), (a, b) => (keyFor(a) === keyFor(b)) === (a === b)),
    SEEDED,
  );
});

test('each scope holds its seed and lies within the next wider one', () => {
  const near = fc.tuple(
    fc.constantFrom('http://', 'https://'),
    fc.constantFrom('', 'www.', 'a.', 'not'),
    fc.constantFrom('shop.co.uk', 'x.github.io', 'shop.co.uk:81', 'shop.co.uk.evil.com'),
    joined(['/a', '/b', '/', '?/a/'], 3),
  );
  const absolute = near.map((parts) => String(normalizeUrl(parts.join(''))));
  fc.assert(
    fc.property(absolute, absolute, (seed, link) => {
      const scopes = (['prefix', 'host', 'domain', 'any'] as const).map((kind) => new Scopes(kind).of({ seed }));
      const verdicts = scopes.map((scope) => scope.contains(link));
      expect(scopes.every((scope) => scope.contains(seed))).toBe(true);
      expect(verdicts).toEqual(verdicts.toSorted());
      if (seed.includes('evil') !== link.includes('evil')) expect(verdicts[2]).toBe(false);
    }),
    SEEDED,
  );
});

test('the quick way to resolve links agrees with the URL standard', () => {
  const base = 'https://a.example/dir/page?q';
  fc.assert(
    fc.property(fc.array(href), (hrefs) => {
      const { links } = new LinkResolver(base, undefined, 'utf-8').resolveAll(hrefs, (link) => link);
      expect(links).toEqual([...new Set(hrefs.flatMap((one) => normalizeUrl(one, base) ?? []))]);
    }),
    SEEDED,
  );
});

test('Markdown files stay in their folder, and no two collide on any file system', () => {
  const path = joined(['a', 'A', '/', 'index', '.md', '%2F', '%2e%2e', '?', 'con', '.', '%00', '%5C', 'é', '~'], 5);
  fc.assert(
    fc.property(fc.array(path, { minLength: 20, maxLength: 40 }), (paths) => {
      const urls = new Set(
        paths.flatMap((one) => ['http', 'https'].map((scheme) => String(normalizeUrl(`${scheme}://a.example/${one}`)))),
      );
      const names = [...urls].map((one) => fileNameOf({ url: one }).toLowerCase());
      expect(new Set(names).size).toBe(urls.size);
      expect(names.filter((name) => /(^|\/)(\.|con[./])|\.md\/|\.\/|\/\/|[\\\0:?]/.test(name))).toEqual([]);
    }),
    { ...SEEDED, numRuns: 200 },
  );
});
