import type { Duration, RemovalPolicy } from 'aws-cdk-lib';
import type { ISecurityGroup, IVpc, SubnetSelection } from 'aws-cdk-lib/aws-ec2';
import type { RetentionDays } from 'aws-cdk-lib/aws-logs';
import type { IBucket } from 'aws-cdk-lib/aws-s3';
import type { ISecret } from 'aws-cdk-lib/aws-secretsmanager';
import type { ITopic } from 'aws-cdk-lib/aws-sns';

export interface CrawlerProps {
  /**
   * A TypeScript or JavaScript module whose default export is `defineCrawler({...})`, relative to the working
   * directory. Its handlers run in every crawl, and its options and seeds are the defaults.
   * @default - crawls follow links and run no code
   */
  readonly crawler?: string;

  /**
   * Fetchers at once, over all crawls, from 2 to 200. A new crawl has this many lanes.
   * @default 8, which leaves room within a new account's limit of 10
   */
  readonly concurrency?: number;

  /**
   * Of a fetcher, in MB. Lambda shares out CPU by it.
   * @default - 512; 1024 with `crawler`; 2048 with `render`
   */
  readonly memorySize?: number;

  /**
   * Ships Chromium with the fetcher, so that crawls may use the `render` option.
   * It needs the packages `playwright-core` and `@sparticuz/chromium`.
   * @default false
   */
  readonly render?: boolean;

  /**
   * A crawl is deleted this long after it has ended, with its exports. A schedule keeps its last finished crawl.
   * @default - crawls are kept until they are deleted
   */
  readonly retention?: Duration;

  /** @default RetentionDays.ONE_MONTH */
  readonly logRetention?: RetentionDays;

  /**
   * What becomes of the table and the bucket when the construct is removed.
   * @default RemovalPolicy.RETAIN
   */
  readonly removalPolicy?: RemovalPolicy;

  /**
   * Pages are stored in it below `ripplecrawl/`.
   * @default - a new private, encrypted bucket
   */
  readonly bucket?: IBucket;

  /**
   * Runs the fetchers and the advancer in this VPC, to reach an intranet or to crawl from a NAT gateway's fixed address.
   * Private addresses need `allowRanges` as well.
   * @default - no VPC
   */
  readonly vpc?: IVpc;

  /**
   * They need a route to AWS's services, through a NAT gateway or endpoints.
   * @default - the private subnets of `vpc`
   */
  readonly vpcSubnets?: SubnetSelection;

  /** @default - a new group in `vpc` for each function, which allows all outbound traffic */
  readonly securityGroups?: ISecurityGroup[];

  /**
   * Non-public address ranges that crawls may reach, such as `10.0.0.0/8`.
   * @default - none
   */
  readonly allowRanges?: string[];

  /**
   * The highest `ceiling` that a caller may ask for.
   * @default 1,000,000
   */
  readonly maxCeiling?: number;

  /**
   * Headers by origin, as JSON: `{"https://example.com": {"authorization": "..."}}`.
   * @default - none
   */
  readonly headersSecret?: ISecret;

  /**
   * The URL of a proxy for all requests, with its credentials.
   * @default - no proxy
   */
  readonly proxySecret?: ISecret;

  /**
   * Environment variables for the crawler module.
   * @default - none
   */
  readonly environment?: Record<string, string>;

  /**
   * Is told when an alarm goes off.
   * @default - the alarms have no action
   */
  readonly alarmTopic?: ITopic;
}
