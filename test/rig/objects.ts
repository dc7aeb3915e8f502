import { GetObjectCommand, ListObjectsV2Command, S3Client } from '@aws-sdk/client-s3';
import { clientConfig } from './account.js';

/** The objects below a URL such as s3://bucket/prefix/, in the order of their names. */
export async function objectsAt(endpoint: string, location: string) {
  const s3 = new S3Client(clientConfig(endpoint));
  const { host: Bucket, pathname } = new URL(location);
  const { Contents = [] } = await s3.send(new ListObjectsV2Command({ Bucket, Prefix: pathname.slice(1) }));
  const read = async (Key = '') => {
    const { Body } = await s3.send(new GetObjectCommand({ Bucket, Key }));
    return { name: Key, bytes: Buffer.from((await Body?.transformToByteArray()) ?? []) };
  };
  return Promise.all(Contents.map(({ Key }) => read(Key)));
}

export const textAt = async (endpoint: string, location: string) =>
  (await objectsAt(endpoint, location)).map(({ bytes }) => bytes).join('');
