import {
  DeleteObjectsCommand,
  GetObjectCommand,
  ListObjectVersionsCommand,
  NoSuchKey,
  type ObjectIdentifier,
  PutObjectCommand,
  type S3Client,
  S3ServiceException,
} from '@aws-sdk/client-s3';
import { getSignedUrl } from '@aws-sdk/s3-request-presigner';
import type { Blobs, ByteRange } from '../storage/ports.js';
import { retryRefused } from './batches.js';
import { KEY_PREFIX } from './config.js';
import type { Meter } from './meter.js';

const LINK_SECONDS = 300;

const statusOf = (error: unknown): number | undefined =>
  error instanceof S3ServiceException ? error.$metadata.httpStatusCode : undefined;

export class S3Blobs implements Blobs {
  constructor(
    private readonly client: S3Client,
    private readonly bucket: string,
    private readonly meter: Meter,
  ) {}

  async create(name: string, bytes: Buffer): Promise<boolean> {
    let isTaken = false;
    await retryRefused(`The object ${name}`, [name], async (names) => {
      this.meter.add('s3Puts');
      try {
        await this.client.send(new PutObjectCommand({ ...this.#object(name), Body: bytes, IfNoneMatch: '*' }));
      } catch (error) {
        // Another write of the name is under way, and may yet fail.
        if (statusOf(error) === 409) return names;
        if (statusOf(error) !== 412) throw error;
        isTaken = true;
      }
      return [];
    });
    return !isTaken;
  }

  async read(name: string, range?: ByteRange): Promise<Buffer | undefined> {
    const Range = range && `bytes=${range.offset}-${range.offset + range.length - 1}`;
    this.meter.add('s3Gets');
    try {
      const { Body } = await this.client.send(new GetObjectCommand({ ...this.#object(name), Range }));
      return Body && Buffer.from(await Body.transformToByteArray());
    } catch (error) {
      if (error instanceof NoSuchKey) return undefined;
      throw error;
    }
  }

  /** Unlike a blob, such a file may be replaced. */
  async write(name: string, bytes: Buffer, contentType: string): Promise<void> {
    await this.client.send(new PutObjectCommand({ ...this.#object(name), Body: bytes, ContentType: contentType }));
  }

  /** By version, since in a versioned bucket a plain deletion only hides an object. */
  async remove(folder: string): Promise<void> {
    const { client, bucket: Bucket } = this;
    const list = new ListObjectVersionsCommand({ Bucket, Prefix: KEY_PREFIX + folder });
    async function remove(versions: Partial<ObjectIdentifier>[]): Promise<Partial<ObjectIdentifier>[]> {
      const Delete = { Objects: versions.map(({ Key, VersionId }) => ({ Key, VersionId })), Quiet: true };
      return (await client.send(new DeleteObjectsCommand({ Bucket, Delete }))).Errors ?? [];
    }
    // Each listing begins with what the last deletion has left.
    for (let hasMore = true; hasMore; ) {
      const { Versions = [], DeleteMarkers = [], IsTruncated = false } = await client.send(list);
      await retryRefused(`Deleting ${folder}`, [...Versions, ...DeleteMarkers], remove);
      hasMore = IsTruncated;
    }
  }

  locationOf(name: string): string {
    return `s3://${this.bucket}/${KEY_PREFIX}${name}`;
  }

  /** A URL that lets anyone read the blob, for a few minutes. */
  download(name: string): Promise<string> {
    return getSignedUrl(this.client, new GetObjectCommand(this.#object(name)), { expiresIn: LINK_SECONDS });
  }

  #object(name: string): { Bucket: string; Key: string } {
    return { Bucket: this.bucket, Key: KEY_PREFIX + name };
  }
}
