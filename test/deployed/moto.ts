import { spawn } from 'node:child_process';
import { existsSync } from 'node:fs';
import { devNull } from 'node:os';
import { join, resolve } from 'node:path';
import { createInterface } from 'node:readline';
import { GetFunctionConfigurationCommand, LambdaClient } from '@aws-sdk/client-lambda';
import { clientConfig } from '../rig/account.js';
import { deploy, discard, type RigProps, ROOT, synthesize } from '../rig/cdk.js';
import { startCompute } from '../rig/compute.js';
import { type Call, startProxy } from '../rig/proxy.js';
import { StackTime } from '../rig/time.js';

/** The Python that has moto and cfn-lint. */
export function motoPython() {
  const home = resolve(ROOT, process.env.MOTO_HOME ?? '.cache/moto');
  const python = join(home, 'bin/python');
  if (existsSync(python)) return python;
  throw new Error(`moto is not in ${home}. Install it with .ci/install-moto, or set MOTO_HOME to where it is.`);
}

/** moto's Step Functions engine sends its own calls to `callsPort`. */
async function startMoto(python: string, callsPort: number) {
  const child = spawn(python, [join(ROOT, 'test/deployed/serve_moto.py')], {
    stdio: ['pipe', 'pipe', 'inherit'],
    env: {
      MOTO_PORT: String(callsPort),
      MOTO_IAM_LOAD_MANAGED_POLICIES: 'true',
      AWS_EC2_METADATA_DISABLED: 'true',
      DOCKER_HOST: `unix://${devNull}`,
    },
  });
  for await (const port of createInterface({ input: child.stdout })) {
    return { url: `http://127.0.0.1:${port}`, close: () => child.stdin.end() };
  }
  throw new Error('moto did not start. Its error is above.');
}

/** Deploys a stack to a new moto, runs its functions, and records every call that they make. */
export async function deployToMoto(props: RigProps = {}) {
  const python = motoPython();
  const proxy = await startProxy();
  const [moto, template] = await Promise.all([
    startMoto(python, proxy.port),
    synthesize('Deployed', { allowRanges: ['127.0.0.0/8'], ...props }),
  ]);
  // moto finds a template in S3 only by a URL whose host is a name.
  const AWS_ENDPOINT_URL_S3_FOR_CLOUDFORMATION = moto.url.replace('127.0.0.1', 'localhost');
  await deploy(template, { AWS_ENDPOINT_URL: moto.url, AWS_ENDPOINT_URL_S3_FOR_CLOUDFORMATION });

  const lambda = new LambdaClient(clientConfig(moto.url));
  const functions = await Promise.all(
    template.functions().map(async (spec) => {
      const { Environment } = await lambda.send(new GetFunctionConfigurationCommand({ FunctionName: spec.name }));
      return { ...spec, environment: Environment?.Variables ?? {} };
    }),
  );

  const calls: Call[] = [];
  for (const service of ['dynamodb', 's3', 'sqs', 'states', 'events', 'secretsmanager'])
    proxy.services[service] = moto.url;
  proxy.layers.push((call, next) => {
    calls.push(call);
    return next(call);
  });
  const compute = await startCompute(template, functions, proxy, new StackTime());

  async function close() {
    await compute.close();
    moto.close();
    await Promise.all([proxy.close(), discard(template)]);
  }
  return { ...compute, endpoint: moto.url, template, calls, close };
}

export type MotoStack = Awaited<ReturnType<typeof deployToMoto>>;
