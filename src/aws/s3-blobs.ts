import {
  DeleteObjectsCommand,
  GetObjectCommand,
  NoSuchKey,
  PutObjectCommand,
  paginateListObjectsV2,
  type S3Client,
  S3ServiceException,
} from '@aws-sdk/client-s3';
import { getSignedUrl } from '@aws-sdk/s3-request-presigner';
import type { Blobs, ByteRange } from '../storage/ports.js';
import { KEY_PREFIX } from './config.js';
import type { Meter } from './meter.js';
import { persist } from './persist.js';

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
    await persist(`The object ${name}`, [name], async (names) => {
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

  async remove(folder: string): Promise<void> {
    const { client, bucket: Bucket } = this;
    const remove = async (keys: (string | undefined)[]): Promise<(string | undefined)[]> => {
      const Delete = { Objects: keys.map((Key) => ({ Key })), Quiet: true };
      const { Errors = [] } = await client.send(new DeleteObjectsCommand({ Bucket, Delete }));
      return Errors.map(({ Key }) => Key);
    };
    for await (const { Contents = [] } of paginateListObjectsV2({ client }, { Bucket, Prefix: KEY_PREFIX + folder })) {
      await persist(
        `Deleting ${folder}`,
        Contents.map(({ Key }) => Key),
        remove,
      );
    }
  }

  /** A URL that lets anyone read the blob, for a few minutes. */
  download(name: string): Promise<string> {
    return getSignedUrl(this.client, new GetObjectCommand(this.#object(name)), { expiresIn: LINK_SECONDS });
  }

  #object(name: string): { Bucket: string; Key: string } {
    return { Bucket: this.bucket, Key: KEY_PREFIX + name };
  }
}
