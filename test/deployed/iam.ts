import { runSimulation } from '@cloud-copilot/iam-simulate';
import { ACCOUNT, arnOf, STATE_MACHINE_CALLER } from '../rig/account.js';
import { type Call, functionOf } from '../rig/proxy.js';
import type { Template } from '../rig/template.js';

/** What IAM has to allow for a call. */
export interface Need {
  role: string;
  action: string;
  resource: string;
  context?: Record<string, string | string[]>;
}

function s3Needs({ action, path, body }: Call): Omit<Need, 'role'>[] {
  const { pathname, searchParams } = new URL(path, 'http://s3');
  const resource = `arn:aws:s3:::${decodeURIComponent(pathname).replace(/^\/|\/$/g, '')}`;
  if (action === 'ListObjects') {
    return [{ action: 's3:ListBucket', resource, context: { 's3:prefix': searchParams.get('prefix') ?? '' } }];
  }
  if (action === 'ListObjectVersions') return [{ action: 's3:ListBucketVersions', resource }];
  if (action !== 'DeleteObjects') return [{ action: `s3:${action.replace('Head', 'Get')}`, resource }];
  const keys = [...String(body).matchAll(/<Key>(.*?)<\/Key>/g)];
  return keys.map(([, key]) => ({ action: 's3:DeleteObjectVersion', resource: `${resource}/${key}` }));
}

function needsOfService(call: Call): Omit<Need, 'role'>[] {
  const { service, input } = call;
  const on = (resource: string, action = call.action) => ({ action: `${service}:${action}`, resource });
  switch (service) {
    case 's3':
      return s3Needs(call);
    case 'dynamodb':
      return Object.keys(input.RequestItems ?? { [input.TableName]: {} }).map((name) =>
        on(arnOf(service, `table/${name}`)),
      );
    case 'sqs':
      return [on(arnOf(service, input.QueueUrl.replace(/.*\//, '')), call.action.replace(/Batch$/, ''))];
    case 'states':
      return [on(input.stateMachineArn ?? '*')];
    case 'lambda':
      return [on(arnOf(service, `function:${functionOf(call).replace(/.*:function:/, '')}`), 'InvokeFunction')];
    case 'events':
      return input.Entries.map(({ EventBusName = 'default', Source }: Record<string, string>) => ({
        ...on(arnOf(service, `event-bus/${EventBusName.replace(/.*\//, '')}`)),
        context: { 'events:source': [Source] },
      }));
    case 'secretsmanager':
      // The tests' secrets are known by name, and an ARN has a random ending.
      return [on(arnOf(service, `secret:${input.SecretId}-AbCdEf`))];
    default:
      throw new Error(`Say here what IAM asks of ${service}:${call.action}`);
  }
}

/** Nothing for the calls of the test itself. */
export function needsOf(call: Call, template: Template): Need[] {
  if (call.caller === 'test') return [];
  const role =
    call.caller === STATE_MACHINE_CALLER
      ? template.one('StepFunctions::StateMachine').properties.RoleArn
      : template.functions().find(({ name }) => name === call.caller)?.role;
  if (!role) throw new Error(`No role of the stack signs as "${call.caller}"`);
  return needsOfService(call).map((need) => ({ role, ...need }));
}

export async function isAllowed({ role, action, resource, context }: Need, template: Template) {
  const simulation = await runSimulation(
    {
      request: { principal: role, action, resource: { resource, accountId: ACCOUNT }, contextVariables: context ?? {} },
      identityPolicies: template.policiesOf(role).map((policy, index) => ({ name: `policy-${index}`, policy })),
      serviceControlPolicies: [],
      resourceControlPolicies: [],
    },
    {},
  );
  if (simulation.resultType === 'error')
    throw new Error(`${action} on ${resource}: ${JSON.stringify(simulation.errors)}`);
  return simulation.overallResult === 'Allowed';
}
