import { Validations } from 'aws-cdk-lib';
import type { Construct } from 'constructs';

/** What cdk-nag's AWS Solutions pack finds in the construct, and why each is meant. */
const REASONS: Record<string, string> = {
  'AwsSolutions-S1': 'Only the three functions use the bucket. To log access, pass a bucket of your own.',
  'AwsSolutions-IAM5':
    "The wildcards are the objects below ripplecrawl/, the advancer's versions, an imported bucket's key, and actions that have no resource.",
  'AwsSolutions-L1': 'The runtime is the long-term release that the bundles are tested on.',
  'AwsSolutions-SF1':
    "An execution's history has every event already, and a week of ticks would be billed again as logs.",
  'AwsSolutions-SF2': 'Each step is one call of one function, so a trace would add only cost.',
  'AwsSolutions-APIG1': 'API logs need a role for the whole account, which a construct must not replace.',
  'AwsSolutions-APIG2': 'The starter checks each request against the schema that the OpenAPI document is made from.',
  'AwsSolutions-APIG3': 'Every route needs IAM auth, and the stage is throttled.',
  'AwsSolutions-APIG6': 'API logs need a role for the whole account. The starter logs its own faults.',
  'AwsSolutions-COG4': 'Callers are IAM principals.',
};

export function acknowledgeFindings(crawler: Construct): void {
  for (const [id, reason] of Object.entries(REASONS)) Validations.of(crawler).acknowledge({ id, reason });
}
