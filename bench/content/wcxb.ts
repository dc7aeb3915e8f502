import { readdirSync, readFileSync } from 'node:fs';
import { basename, join } from 'node:path';
import { gunzipSync } from 'node:zlib';
import { markdownOf } from '../../src/page/markdown.js';
import { table } from '../speed/measure.js';
import { htmlContent, tokensOf, wordsOf } from './words.js';

interface Score {
  type: string;
  f1: number;
  recall: number;
}

function scorePage(folder: string, id: string): Score {
  const labels = JSON.parse(readFileSync(join(folder, 'ground-truth', `${id}.json`), 'utf8'));
  const content = htmlContent(gunzipSync(readFileSync(join(folder, 'html', `${id}.html.gz`))));
  const got = wordsOf(markdownOf(content, labels.url, { links: false }) ?? '');
  const wanted = tokensOf(labels.ground_truth.main_content ?? '');
  const type: string = labels._internal?.page_type?.primary ?? 'unknown';
  if (wanted.length === 0) return { type, f1: got.length === 0 ? 1 : 0, recall: 1 };

  const unmatched = new Map<string, number>();
  for (const word of wanted) unmatched.set(word, (unmatched.get(word) ?? 0) + 1);
  let shared = 0;
  for (const word of got) {
    const count = unmatched.get(word) ?? 0;
    if (count > 0) shared++;
    unmatched.set(word, count - 1);
  }
  return { type, f1: (2 * shared) / (got.length + wanted.length), recall: shared / wanted.length };
}

/** Prints the mean word F1 and recall by type of page, for one split of the Web Content eXtraction Benchmark. */
export function scoreWcxb(folder: string): void {
  const scores = readdirSync(join(folder, 'ground-truth')).map((file) => scorePage(folder, basename(file, '.json')));
  const row = table('Type', 'Pages', 'F1', 'Recall');
  for (const type of [...new Set(scores.map((score) => score.type).sort()), 'all']) {
    const some = scores.filter((score) => type === 'all' || score.type === type);
    const mean = (key: 'f1' | 'recall'): string =>
      (some.reduce((sum, score) => sum + score[key], 0) / some.length).toFixed(3);
    row(type, some.length, mean('f1'), mean('recall'));
  }
}
