// `check` beside two other link checkers, on two manuals. Run: npm run build && npx tsx bench/check.ts [SQLite] [JDK]
import { execFileSync } from 'node:child_process';
import { existsSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { withoutFragment } from '../src/model/url.js';
import { installPeers } from './speed/crawlers.js';
import { type Measure, measure, median, RIPPLECRAWL, ROOT, table } from './speed/measure.js';
import { MANUALS, withNginx } from './speed/nginx.js';

const CONNECTIONS = '32';
const SHOWN_DIFFERENCES = 4;
const LONGEST_RUN_S = '300';
const TIMED_OUT = 124;

interface Site {
  url: string;
  folder: string;
}

interface LinkChecker {
  run(site: Site): Promise<Measure>;
  /** The broken URLs in its output. */
  brokenIn(stdout: string, site: Site): string[];
}

/** Installs a program from conda-forge apart from the project, once. */
function condaProgram(home: string, spec: string, program: string): string {
  const prefix = join(ROOT, '.cache', home);
  if (!existsSync(prefix)) execFileSync('micromamba', ['create', '-y', '-p', prefix, '-c', 'conda-forge', spec]);
  return join(prefix, 'bin', program);
}

/** None of them leaves the site. */
const CHECKERS: Record<string, LinkChecker> = {
  Ripplecrawl: {
    run: ({ url }) =>
      measure([...RIPPLECRAWL, 'check', url, '--json', '--ignore-robots', '--host-concurrency', CONNECTIONS], {
        exits: [0, 3],
      }),
    brokenIn: (stdout) => stdout.split('\n').flatMap((line) => (line ? JSON.parse(line).url : [])),
  },
  linkinator: {
    run({ url }) {
      const node = condaProgram('node24', 'nodejs=24', 'node');
      const program = join(installPeers('linkinator', ['linkinator@8.1']), 'node_modules/.bin/linkinator');
      const flags = ['--recurse', '--check-css', '--check-fragments', '--format', 'json', '--verbosity', 'error'];
      const limits = ['--concurrency', CONNECTIONS, '--skip', `^(?!${url.replaceAll('.', '\\.')})`];
      return measure(['timeout', LONGEST_RUN_S, node, program, url, ...flags, ...limits], { exits: [0, 1, TIMED_OUT] });
    },
    brokenIn: (stdout) => JSON.parse(stdout).links.map(({ url }: { url: string }) => url),
  },
  'lychee, on the files': {
    run({ folder }) {
      const flags = ['--offline', '--include-fragments', '--include-verbatim', '--no-progress', '--format', 'json'];
      const input = ['--root-dir', folder, '--index-files', 'index.html', `${folder}/**/*.html`];
      return measure([condaProgram('peers/lychee', 'lychee=0.23', 'lychee'), ...flags, ...input], { exits: [0, 2] });
    },
    brokenIn: (stdout, { url, folder }) =>
      Object.values<{ url: string }[]>(JSON.parse(stdout).error_map)
        .flat()
        // On the web, a link that climbs out of the site's folder stays at its root.
        .map((link) => link.url.replace(`file://${folder}/`, url).replace(`file://${dirname(folder)}/`, url)),
  },
};

const row = table('Site', 'Checker', 'Broken URLs', 'Broken anchors', 'Wall s', 'CPU s', 'Peak MB', 'Time ÷ ours');
const differences: string[] = [];

async function compare(name: string, site: Site): Promise<void> {
  let ours: { broken: Set<string>; wallS: number } | undefined;
  /** lychee names a missing page once for each fragment that links ask of it. */
  function plainly(url: string): string {
    const page = withoutFragment(url);
    return ours?.broken.has(page) ? page : url;
  }
  function noteDifference(heading: string, some: Set<string>, others: Set<string>): void {
    const only = [...some].filter((url) => !others.has(url)).map((url) => url.replace(site.url, '/'));
    if (only.length > 0)
      differences.push(`${name}, ${heading}: ${only.length}, such as ${only.slice(0, SHOWN_DIFFERENCES).join(' ')}`);
  }
  for (const [checker, { run, brokenIn }] of Object.entries(CHECKERS)) {
    const { wallS, cpuS, peakMb, stdout } = await median(() => run(site), 10);
    const hasEnded = wallS < Number(LONGEST_RUN_S);
    const broken = new Set(hasEnded ? brokenIn(stdout, site).map(plainly) : []);
    ours ??= { broken, wallS };
    const anchors = [...broken].filter((url) => url.includes('#')).length;
    const found = hasEnded ? [broken.size - anchors, anchors] : ['cut off', ''];
    row(name, checker, ...found, wallS, cpuS, peakMb, wallS / ours.wallS);
    if (hasEnded) noteDifference(`missed by ${checker}`, ours.broken, broken);
    noteDifference(`found only by ${checker}`, broken, ours.broken);
  }
}

const wanted = process.argv.length > 2 ? process.argv.slice(2) : ['SQLite', 'JDK'];
for (const name of wanted as (keyof typeof MANUALS)[]) {
  const folder = MANUALS[name];
  await withNginx(folder, ({ url }) => compare(name, { url: new URL('/', url).href, folder }));
}
console.log(`\n${differences.join('\n')}`);
