import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, onTestFinished, test } from 'vitest';
import { discard, synthesizeApp } from '../rig/cdk.js';

test.each([
  ['deploy', 'Shop', 'execute-api:Invoke'],
  ['nightly', 'Nightly', 'cron(0 3 '],
])('the example app %s synthesizes', async (name, stack, expected) => {
  const template = await synthesizeApp(['--import', 'tsx', `examples/${name}.ts`]);
  onTestFinished(() => discard(template));
  expect(readFileSync(join(template.assembly, `${stack}.template.json`), 'utf8')).toContain(expected);
});
