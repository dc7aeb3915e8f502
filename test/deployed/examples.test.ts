import { readFileSync } from 'node:fs';
import { expect, onTestFinished, test } from 'vitest';
import { discard, synthesizeApp } from '../rig/cdk.js';

test.each([
  ['deploy', 'Shop', 'execute-api:Invoke'],
  ['nightly', 'Nightly', 'cron(0 3 '],
])('the example app %s synthesizes', async (name, stack, expected) => {
  const template = await synthesizeApp(['--import', 'tsx', `examples/${name}.ts`]);
  onTestFinished(() => discard(template));
  expect(template.stackName).toBe(stack);
  expect(readFileSync(template.file, 'utf8')).toContain(expected);
});
