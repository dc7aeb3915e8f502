import { join } from 'node:path';
import { pathToFileURL } from 'node:url';
import { type TimedCrawl, timedCrawls } from './crawls.js';
import { emptyFolder, type Measure, measure, median, RIPPLECRAWL, ROOT, table } from './measure.js';

const LIBRARY = JSON.stringify(pathToFileURL(join(ROOT, 'dist/bin/index.js')).href);
const ENOUGH_S = 1;
const NEEDS_ATTENTION = 3;

type Commands = Record<string, (crawl: TimedCrawl) => string[]>;

/** In `line`, OUT stands for the crawl's folder and URL for its seed. */
const cli =
  (line: string): Commands[string] =>
  ({ folder, url }) => [
    ...RIPPLECRAWL,
    ...line.split(' ').map((word) => word.replace('URL', url).replace('OUT', folder)),
  ];

const library =
  (code: string): Commands[string] =>
  ({ folder }) => [
    process.execPath,
    '--input-type=module',
    '--eval',
    `import { openCrawl } from ${LIBRARY}; const stored = await openCrawl(${JSON.stringify(folder)}); ${code}`,
  ];

const READ_RECORDS: Commands = {
  '`status`': cli('status OUT'),
  '`why`': cli('why OUT URL'),
  '`why`, for a URL that no page links to': cli('why OUT URL?unknown'),
  '`inspect --from`': cli('inspect URL --from OUT'),
  '`changes`, where none is of the kind asked for': cli('changes OUT --change changed'),
  '`check --no-anchors`': cli('check OUT --no-anchors --to faults.jsonl'),
  '`report`': cli('report OUT --to report.html'),
  '`export --state failed`': cli('export OUT --state failed --to failed.jsonl'),
  '`export` to JSON Lines': cli('export OUT --to pages.jsonl'),
  '`export` to CSV': cli('export OUT --to pages.csv'),
  '`export` to Parquet': cli('export OUT --to pages.parquet'),
  '`export` to llms.txt': cli('export OUT --to llms.txt'),
  '`openCrawl()`, every record': library('for await (const _ of stored.records());'),
};

/** On a million pages each of these takes a minute or more, so there they run only with the variable BODIES set. */
const READ_BODIES: Commands = {
  '`openCrawl()`, every body': library('for await (const page of stored.pages({ readPdfs: false })) page.body;'),
  '`check`': cli('check OUT --to faults.jsonl'),
  '`export` to WARC': cli('export OUT --to pages.warc.gz'),
  '`export --with text`, of PDFs too': cli('export OUT --with text --to text.jsonl'),
  '`export --with structured`': cli('export OUT --with structured --to structured.jsonl'),
  '`export --format chunks`': cli('export OUT --type text/html --format chunks --to chunks.jsonl'),
  '`export` to llms-full.txt': cli('export OUT --type text/html --to llms-full.txt'),
  '`export --format files`, zipped': cli('export OUT --format files --to files.zip'),
  '`changes --diff`, with every page added': (crawl) => [
    'sh',
    '-c',
    '"$@" >changes.txt',
    'sh',
    ...cli('changes OUT --type text/html --diff')(crawl),
  ],
  '`export --sync` of Markdown, the first time': cli('export OUT --type text/html --to synced --sync'),
  '`export --sync`, with nothing changed': cli('export OUT --type text/html --to synced --sync'),
};

const cellOf = ({ wallS, cpuS, peakMb }: Measure): string =>
  `${wallS.toFixed(wallS < 10 ? 2 : 0)} s (${cpuS.toFixed(cpuS < 10 ? 1 : 0)} CPU s, ${peakMb.toFixed(0)} MB)`;

/** The commands and library calls that read a stored crawl. The variable ONLY picks rows by a pattern. */
export async function commands(): Promise<void> {
  const crawls = (await timedCrawls()).map((crawl) => ({ ...crawl, cwd: emptyFolder(`output of ${crawl.name}`) }));
  const row = table('Command', ...crawls.map(({ name }) => name));
  for (const [name, commandFor] of Object.entries({ ...READ_RECORDS, ...READ_BODIES })) {
    if (!name.match(process.env.ONLY ?? '')) continue;
    const cells: string[] = [];
    for (const crawl of crawls) {
      const run = (): Promise<Measure> => measure(commandFor(crawl), { cwd: crawl.cwd, exits: [0, NEEDS_ATTENTION] });
      if (crawl.isLarge && name in READ_BODIES && !process.env.BODIES) cells.push('');
      else cells.push(cellOf(await (name.includes('first time') ? run() : median(run, ENOUGH_S))));
    }
    row(name, ...cells);
  }
}
