import { Duration, RemovalPolicy, Resource } from 'aws-cdk-lib';
import { AttributeType, BillingMode, Table } from 'aws-cdk-lib/aws-dynamodb';
import { Grant, type IGrantable } from 'aws-cdk-lib/aws-iam';
import { BlockPublicAccess, Bucket, BucketEncryption, type IBucket } from 'aws-cdk-lib/aws-s3';
import { Construct } from 'constructs';
import { SCRATCH } from '../src/api/backend.js';
import { EXPORTS_FOLDER } from '../src/api/export-writer.js';
import { KEY_PREFIX } from '../src/aws/config.js';
import type { CrawlerProps } from './props.js';

type Conditions = Record<string, Record<string, unknown>>;

const ROW_ACTIONS = ['dynamodb:BatchGetItem', 'dynamodb:Query', 'dynamodb:PutItem', 'dynamodb:BatchWriteItem'];

/** Where crawls are kept. */
export class CrawlStorage extends Construct {
  readonly table: Table;
  readonly bucket: IBucket;

  constructor(scope: Construct, id: string, { bucket, removalPolicy = RemovalPolicy.RETAIN }: CrawlerProps) {
    super(scope, id);
    this.table = new Table(this, 'Table', {
      partitionKey: { name: 'pk', type: AttributeType.STRING },
      sortKey: { name: 'sk', type: AttributeType.STRING },
      billingMode: BillingMode.PAY_PER_REQUEST,
      pointInTimeRecoverySpecification: { pointInTimeRecoveryEnabled: true },
      removalPolicy,
    });
    this.bucket =
      bucket ??
      new Bucket(this, 'Bucket', {
        encryption: BucketEncryption.S3_MANAGED,
        blockPublicAccess: BlockPublicAccess.BLOCK_ALL,
        enforceSSL: true,
        lifecycleRules: [{ prefix: KEY_PREFIX + SCRATCH, expiration: Duration.days(1) }],
        removalPolicy,
        autoDeleteObjects: removalPolicy === RemovalPolicy.DESTROY,
      });
  }

  /** To read and write rows and objects. */
  grantReadWrite(grantee: IGrantable): void {
    Grant.addToPrincipal({ grantee, actions: ROW_ACTIONS, resourceArns: [this.table.tableArn] });
    // Without the listing, S3 answers 403 and not 404 for a missing object.
    this.#grantObjects(grantee, '', ['s3:GetObject', 's3:PutObject'], 's3:ListBucket');
    this.#grantKey(grantee, ['kms:Decrypt', 'kms:GenerateDataKey']);
  }

  grantDelete(grantee: IGrantable): void {
    this.#grantObjects(grantee, '', ['s3:DeleteObject', 's3:DeleteObjectVersion'], 's3:ListBucketVersions');
  }

  grantReadExports(grantee: IGrantable): Grant {
    this.#grantKey(grantee, ['kms:Decrypt']);
    const conditions = { StringLike: { 's3:prefix': `${KEY_PREFIX}${EXPORTS_FOLDER}*` } };
    return this.#grantObjects(grantee, EXPORTS_FOLDER, ['s3:GetObject'], 's3:ListBucket', conditions);
  }

  #grantObjects(
    grantee: IGrantable,
    folder: string,
    actions: string[],
    listing: string,
    conditions?: Conditions,
  ): Grant {
    const { bucket } = this;
    Grant.addToPrincipal({ grantee, actions: [listing], resourceArns: [bucket.bucketArn], conditions });
    return Grant.addToPrincipal({ grantee, actions, resourceArns: [bucket.arnForObjects(`${KEY_PREFIX}${folder}*`)] });
  }

  /** An imported bucket may have a key that the app does not know. So any key is allowed, but only for this bucket. */
  #grantKey(grantee: IGrantable, actions: string[]): void {
    const { bucket } = this;
    if (bucket.encryptionKey) bucket.encryptionKey.grant(grantee, ...actions);
    else if (!Resource.isOwnedResource(bucket)) {
      const StringLike = {
        'kms:ViaService': 's3.*.amazonaws.com',
        // The first is the context under S3 Bucket Keys.
        'kms:EncryptionContext:aws:s3:arn': [bucket.bucketArn, bucket.arnForObjects(`${KEY_PREFIX}*`)],
      };
      Grant.addToPrincipal({ grantee, actions, resourceArns: ['*'], conditions: { StringLike } });
    }
  }
}
