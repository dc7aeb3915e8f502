import { defaultProvider } from '@aws-sdk/credential-provider-node';
import { Sha256 } from '@smithy/core/checksum';
import { SignatureV4 } from '@smithy/signature-v4';
import { InputError, messageOf } from '../model/errors.js';
import { TOKEN_HINT } from './address.js';

/** Returns the headers that sign a request. */
export type Signer = (method: string, url: URL, body: string | undefined) => Promise<Record<string, string>>;

function regionOf({ hostname }: URL): string {
  const { AWS_REGION, AWS_DEFAULT_REGION } = process.env;
  const region =
    /\.execute-api\.([a-z\d-]+)\.(?:vpce\.)?amazonaws\./.exec(hostname)?.[1] ?? (AWS_REGION || AWS_DEFAULT_REGION);
  if (!region)
    throw new InputError(`The name ${hostname} does not tell the stack's region. Set AWS_REGION. ${TOKEN_HINT}`);
  return region;
}

/** Signature Version 4, with the credentials that the AWS CLI would use. The provider renews those that expire. */
export function createSigner(api: URL): Signer {
  const provider = defaultProvider();
  const credentials = (): ReturnType<typeof provider> =>
    provider().catch((error: unknown) => {
      throw new InputError(
        `The stack needs AWS credentials. Log in, or set AWS_PROFILE. ${TOKEN_HINT} (${messageOf(error)})`,
      );
    });
  const signature = new SignatureV4({
    service: 'execute-api',
    region: regionOf(api),
    credentials,
    sha256: Sha256,
    applyChecksum: false,
  });
  return async (method, { protocol, host, hostname, pathname, searchParams }, body) => {
    const query = Object.fromEntries([...searchParams.keys()].map((name) => [name, searchParams.getAll(name)]));
    const signed = await signature.sign({ method, protocol, hostname, path: pathname, query, headers: { host }, body });
    return signed.headers;
  };
}
