import { hash } from 'node:crypto';
import { renderToString } from 'preact-render-to-string';
import type { Report } from '../results/report/report.js';
import { Logo } from './parts/layout.js';
import { embed } from './report/embedded.js';
import { ReportPage } from './report/report-page.js';
import { nameOf } from './sections/summary.js';

// The two pages, each a single file. This runs in Node, which knows it as `#console/html.js`.

interface Bundle {
  script: string;
  style: string;
}

/** scripts/bundle-console.js puts the browser's code here. */
declare const BUNDLES: Record<'app' | 'report', Bundle>;
const { app, report: viewer } = BUNDLES;

const ICON = `data:image/svg+xml,${encodeURIComponent(
  renderToString(<Logo />).replace('<svg', '<svg xmlns="http://www.w3.org/2000/svg" color="#0e9bb8"'),
)}`;

/** A page loads nothing, and runs no script but its own. */
const policyOf = ({ script }: Bundle): string =>
  `default-src 'none'; base-uri 'none'; form-action 'none'; img-src data:; style-src 'unsafe-inline'; script-src 'sha256-${hash('sha256', script, 'base64')}'`;

function opening(title: string, { style }: Bundle, policy?: string): string {
  const head = (
    <head>
      <meta charset="utf-8" />
      <meta name="viewport" content="width=device-width, initial-scale=1" />
      <meta name="referrer" content="no-referrer" />
      {policy && <meta http-equiv="content-security-policy" content={policy} />}
      <title>{title}</title>
      <link rel="icon" href={ICON} />
      <style dangerouslySetInnerHTML={{ __html: style }} />
    </head>
  );
  return `<!doctype html><html lang="en">${renderToString(head)}<body>`;
}

const closing = ({ script }: Bundle): string => `<script>${script}</script></body></html>\n`;

export const CONSOLE_HTML = `${opening('Ripplecrawl', app)}<noscript><p>The console needs JavaScript.</p></noscript>${closing(app)}`;
export const CONSOLE_POLICY = `${policyOf(app)}; connect-src 'self'; frame-ancestors 'none'`;

/** It is drawn here, so that it can be read where scripts are off. Its script adds the search and the longer lists. */
export function* reportHtml(report: Report): Generator<string> {
  yield opening(`Crawl of ${nameOf(report.status)}`, viewer, policyOf(viewer));
  yield `<div id="report">${renderToString(<ReportPage report={report} />)}</div>\n`;
  yield '<noscript><p>Scripts are off, so there is no search, and lists are cut short.</p></noscript>';
  yield* embed(report);
  yield closing(viewer);
}
