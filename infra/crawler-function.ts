import { type Duration, RemovalPolicy } from 'aws-cdk-lib';
import { Effect, PolicyStatement, Role, ServicePrincipal } from 'aws-cdk-lib/aws-iam';
import { Architecture, Code, Function as Lambda, Runtime } from 'aws-cdk-lib/aws-lambda';
import { LogGroup, RetentionDays } from 'aws-cdk-lib/aws-logs';
import { Construct } from 'constructs';
import { CONFIG_VARIABLE, type StackConfig } from '../src/aws/config.js';
import { type BundleContents, withBundle } from './bundle.js';
import type { CrawlerProps } from './props.js';

export interface FunctionProps extends BundleContents, Pick<CrawlerProps, 'environment' | 'logRetention'> {
  readonly config: StackConfig;
  readonly memorySize: number;
  readonly timeout: Duration;
  readonly network?: Pick<CrawlerProps, 'vpc' | 'vpcSubnets' | 'securityGroups'>;
}

/** Lambda shares out CPU by memory, and gives a whole core at this size. */
export const ONE_CORE_MB = 1769;

const NETWORK_ACTIONS = [
  'ec2:CreateNetworkInterface',
  'ec2:DescribeNetworkInterfaces',
  'ec2:DescribeSubnets',
  'ec2:DeleteNetworkInterface',
  'ec2:AssignPrivateIpAddresses',
  'ec2:UnassignPrivateIpAddresses',
];

/** One of the three functions, with a role that may at first only write to its own log. */
export function crawlerFunction(parent: Construct, id: string, props: FunctionProps): Lambda {
  const scope = new Construct(parent, id);
  const role = new Role(scope, 'Role', { assumedBy: new ServicePrincipal('lambda.amazonaws.com') });
  const logGroup = new LogGroup(scope, 'Logs', {
    retention: props.logRetention ?? RetentionDays.ONE_MONTH,
    removalPolicy: RemovalPolicy.DESTROY,
  });
  logGroup.grantWrite(role);
  if (props.network?.vpc) grantNetworkInterfaces(role);
  // Threads pay only with a whole core. Handlers get one all the same, since it bounds what a PDF may take.
  return withBundle(
    { ...props, withThreads: props.memorySize >= ONE_CORE_MB || props.crawler !== undefined },
    (folder) =>
      new Lambda(scope, 'Default', {
        description: `Ripplecrawl's ${props.entry}`,
        code: Code.fromAsset(folder),
        handler: 'index.handler',
        runtime: Runtime.NODEJS_24_X,
        architecture: props.withChromium ? Architecture.X86_64 : Architecture.ARM_64,
        memorySize: props.memorySize,
        timeout: props.timeout,
        environment: { ...props.environment, [CONFIG_VARIABLE]: JSON.stringify(props.config) },
        role,
        logGroup,
        ...props.network,
      }),
  );
}

/** Lambda needs these to join a VPC. The function's own code, whose calls name the function, is denied them. */
function grantNetworkInterfaces(role: Role): void {
  const statement = { actions: NETWORK_ACTIONS, resources: ['*'] };
  const conditions = { Null: { 'lambda:SourceFunctionArn': 'false' } };
  role.addToPrincipalPolicy(new PolicyStatement(statement));
  role.addToPrincipalPolicy(new PolicyStatement({ ...statement, effect: Effect.DENY, conditions }));
}
