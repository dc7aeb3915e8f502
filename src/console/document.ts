import { hash } from 'node:crypto';

/** The content security policy of a page that runs no script but this one, and loads nothing. */
export const policyFor = (script: string): string =>
  `default-src 'none'; base-uri 'none'; form-action 'none'; img-src data:; style-src 'unsafe-inline'; script-src 'sha256-${hash('sha256', script, 'base64')}'`;
