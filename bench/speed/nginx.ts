import { spawn } from 'node:child_process';
import { existsSync, readFileSync, truncateSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { emptyFolder } from './measure.js';
import { freePort, waitFor } from './ports.js';

export const MANUALS = {
  PostgreSQL: '/usr/share/doc/postgresql-doc-15/html',
  Python: '/usr/share/doc/python3.11/html',
  JDK: '/usr/share/doc/openjdk-17-jre-headless/api',
  SQLite: '/usr/share/doc/sqlite3',
};

const DEBIAN_PACKAGES =
  'apt-get install nginx-light wget wget2 time postgresql-doc-15 python3.11-doc openjdk-17-doc sqlite3-doc erlang-doc';

export interface Served {
  url: string;
  /** The paths of a type whose bodies were sent since the last call. The server's log is the one judge that all crawlers share. */
  takePages(type?: string): Promise<Set<string>>;
}

/** Serves a folder on loopback while `use` runs. */
export async function withNginx(root: string, use: (served: Served) => Promise<void>): Promise<void> {
  if (!existsSync(root)) throw new Error(`${root} is missing. Run: ${DEBIAN_PACKAGES}`);
  const folder = emptyFolder('nginx');
  const log = join(folder, 'access.log');
  const port = await freePort();
  const temporary = ['client_body', 'proxy', 'fastcgi', 'uwsgi', 'scgi'].map((name) => `${name}_temp_path ${folder};`);
  writeFileSync(
    join(folder, 'nginx.conf'),
    `daemon off; master_process off; pid ${folder}/pid; events {}
     http {
       include /etc/nginx/mime.types; sendfile on; keepalive_requests 1000000; ${temporary.join(' ')}
       log_format pages '$request_method $status $sent_http_content_type $uri'; access_log ${log} pages;
       server { listen 127.0.0.1:${port}; root ${root}; }
     }`,
  );
  const nginx = spawn('nginx', ['-e', join(folder, 'error.log'), '-c', join(folder, 'nginx.conf')], {
    stdio: 'inherit',
  });
  const url = `http://127.0.0.1:${port}/index.html`;
  async function takePages(type = 'text/html'): Promise<Set<string>> {
    await sleep(50);
    const lines = readFileSync(log, 'utf8').split('\n');
    truncateSync(log);
    return new Set(
      lines.filter((line) => line.startsWith(`GET 200 ${type}`)).map((line) => line.replace(/^(\S+ ){3}/, '')),
    );
  }
  try {
    await waitFor(url);
    await use({ url, takePages });
  } finally {
    nginx.kill();
  }
}
