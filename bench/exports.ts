// Times each form of export, on a small manual and a large one. Arguments: the manuals, by default PostgreSQL and JDK.
// With BASELINE set to the command line of another release, the forms that both have are timed side by side.
import { emptyFolder, measure, median, RIPPLECRAWL, table } from './speed/measure.js';
import { MANUALS, withNginx } from './speed/nginx.js';

const COMPARED: Record<string, string> = {
  Markdown: '--format markdown --to notes',
  Text: '--with text --to text.jsonl',
};
const FORMS: Record<string, string> = {
  ...COMPARED,
  'Markdown, synced again': '--to synced --sync',
  Chunks: '--format chunks --to chunks.jsonl',
  'llms.txt': '--to llms.txt',
  'JSON Lines': '--to pages.jsonl',
  CSV: '--to pages.csv',
  Parquet: '--to pages.parquet',
  'Parquet with text': '--with text --to text.parquet',
  'Structured data': '--with structured --to structured.jsonl',
  Files: '--format files --to files',
  WARC: '--to pages.warc.gz',
};
const ENOUGH_S = 3;

const names = (process.argv.length > 2 ? process.argv.slice(2) : ['PostgreSQL', 'JDK']) as (keyof typeof MANUALS)[];
const row = table('Manual', 'Release', 'Form', 'Wall s', 'CPU s', 'Peak MB');

async function timeForms(name: keyof typeof MANUALS, release: string, cli: string[], forms: object): Promise<void> {
  const cwd = emptyFolder('exports');
  await withNginx(
    MANUALS[name],
    async ({ url }) => void (await measure([...cli, 'crawl', url, '--out', 'out'], { cwd })),
  );
  for (const [form, flags] of Object.entries(forms)) {
    const run = (): ReturnType<typeof measure> => measure([...cli, 'export', 'out', ...flags.split(' ')], { cwd });
    if (flags.includes('--sync')) await run();
    const { wallS, cpuS, peakMb } = await median(run, ENOUGH_S);
    row(name, release, form, wallS, cpuS, peakMb);
  }
}

for (const name of names) {
  await timeForms(name, 'this', RIPPLECRAWL, FORMS);
  if (process.env.BASELINE) await timeForms(name, 'baseline', [process.execPath, process.env.BASELINE], COMPARED);
}
