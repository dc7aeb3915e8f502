import { execFile, type SpawnOptions } from 'node:child_process';
import { mkdtemp, readdir, rm } from 'node:fs/promises';
import { devNull, tmpdir } from 'node:os';
import { basename, join } from 'node:path';
import { fileURLToPath } from 'node:url';
import { promisify } from 'node:util';
import { CloudFormationClient, DescribeStackResourcesCommand } from '@aws-sdk/client-cloudformation';
import type { CrawlerProps, ScheduleProps } from '../../infra/index.js';
import { clientConfig, credentialsOf } from './account.js';
import { Template } from './template.js';

const run = promisify(execFile);

export const ROOT = fileURLToPath(new URL('../..', import.meta.url));

/** With no profile and no instance role in reach, whatever the machine is logged in to. */
const sealedEnvironment = (endpoint: string) => ({
  PATH: process.env.PATH,
  ...credentialsOf('test', endpoint),
  AWS_CONFIG_FILE: devNull,
  AWS_SHARED_CREDENTIALS_FILE: devNull,
  CDK_DISABLE_CLI_TELEMETRY: 'true',
  CDK_DISABLE_VERSION_CHECK: 'true',
});

/** The construct's props, as far as JSON can say them, and its schedules by id. */
export interface RigProps extends CrawlerProps {
  retentionDays?: number;
  schedules?: Record<string, Omit<ScheduleProps, 'schedule'>>;
}

/** Synthesizes a stack with one `Crawler` of the built package, into a new folder. */
export const synthesize = (stackName: string, props: RigProps) =>
  synthesizeApp(['test/rig/app.mjs', stackName, JSON.stringify(props)]);

/** Runs Node with these arguments, which name a CDK app that has one stack. */
export async function synthesizeApp(args: string[], { cwd = ROOT, env = {} }: SpawnOptions = {}) {
  const assembly = await mkdtemp(join(tmpdir(), 'ripplecrawl-cdk-'));
  await run(process.execPath, args, {
    cwd,
    env: { ...env, ...sealedEnvironment('http://127.0.0.1:9'), CDK_OUTDIR: assembly },
  });
  const file = (await readdir(assembly)).find((name) => name.endsWith('.template.json'));
  if (!file) throw new Error('The app has no stack');
  return new Template(assembly, basename(file, '.template.json'));
}

export const discard = ({ assembly }: Template) => rm(assembly, { recursive: true, force: true });

/** Runs the real `cdk bootstrap` and `cdk deploy` against an emulator, and tells the template what they created. */
export async function deploy(template: Template, env: { AWS_ENDPOINT_URL: string } & NodeJS.ProcessEnv) {
  const { assembly, stackName, refs } = template;
  const cdk = (...args: string[]) =>
    run(process.execPath, [join(ROOT, 'node_modules/aws-cdk/bin/cdk'), ...args, '--app', '.', '--no-notices'], {
      cwd: assembly,
      env: { ...sealedEnvironment(env.AWS_ENDPOINT_URL), CDK_HOME: assembly, ...env },
    });
  await cdk('bootstrap');
  await cdk('deploy', '--method', 'direct', '--require-approval', 'never', '--no-lookups');

  const cloudFormation = new CloudFormationClient(clientConfig(env.AWS_ENDPOINT_URL));
  const { StackResources = [] } = await cloudFormation.send(
    new DescribeStackResourcesCommand({ StackName: stackName }),
  );
  for (const { LogicalResourceId: id, PhysicalResourceId: ref } of StackResources) if (id && ref) refs.set(id, ref);
}
