import { expect, test } from 'vitest';
import { signOutLinks } from '../../src/page/sign-out.js';
import { contentOf, PAGE_URL } from './pages.js';

test('a link is known to sign out by its text, however that is written', () => {
  const { headers, body } = contentOf(
    `<base href=/app/><a href=bye><svg><path d="${'M0 '.repeat(500)}"/></svg> Log&#32;out</a>
    <!-- <a href=stay>Log out</a> --><a href=stay>Stay</a><a href=${'x'.repeat(200_000)}`,
  );
  const links = ['bye', 'stay'].map((path) => `https://a.example/app/${path}`);
  expect(signOutLinks(PAGE_URL, { status: 200, headers, body }, links)).toEqual([links[0]]);
});
