/** src/console/html.tsx, which is written for browsers too, and so is compiled by scripts/bundle-console.js. */
declare module '#console/html.js' {
  export const CONSOLE_HTML: string;
  export const CONSOLE_POLICY: string;
  export function reportHtml(report: import('./report.js').Report): Iterable<string>;
}
