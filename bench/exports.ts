// Times the exports that read bodies. Arguments: the manuals, by default PostgreSQL and JDK. With BASELINE set to the
// command line of another release, that is timed too. `npm run bench -- commands` times every form.
import { emptyFolder, measure, median, RIPPLECRAWL, table } from './speed/measure.js';
import { MANUALS, withNginx } from './speed/nginx.js';

const FORMS = {
  Markdown: '--format markdown --to notes',
  Text: '--with text --to text.jsonl',
  WARC: '--to pages.warc.gz',
};
const ENOUGH_S = 3;

const names = (process.argv.length > 2 ? process.argv.slice(2) : ['PostgreSQL', 'JDK']) as (keyof typeof MANUALS)[];
const row = table('Manual', 'Release', 'Form', 'Wall s', 'CPU s', 'Peak MB');

async function timeForms(name: keyof typeof MANUALS, release: string, cli: string[]): Promise<void> {
  const cwd = emptyFolder('exports');
  await withNginx(
    MANUALS[name],
    async ({ url }) => void (await measure([...cli, 'crawl', url, '--out', 'out'], { cwd })),
  );
  for (const [form, flags] of Object.entries(FORMS)) {
    const run = (): ReturnType<typeof measure> => measure([...cli, 'export', 'out', ...flags.split(' ')], { cwd });
    const { wallS, cpuS, peakMb } = await median(run, ENOUGH_S);
    row(name, release, form, wallS, cpuS, peakMb);
  }
}

for (const name of names) {
  await timeForms(name, 'this', RIPPLECRAWL);
  if (process.env.BASELINE) await timeForms(name, 'baseline', [process.execPath, process.env.BASELINE]);
}
