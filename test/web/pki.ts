import { execFileSync } from 'node:child_process';
import { readFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { scratch } from '../support/run.js';

/** Returns a function that issues certificates, with openssl. One without a signer is a root. */
export function certificateIssuer() {
  const cwd = dirname(scratch());
  return (name: string, { signer = '', issuerUrl = '', isLeaf = false } = {}) => {
    const args = `req -x509 -nodes -days 1 -newkey ec -pkeyopt ec_paramgen_curve:P-256 -subj /CN=${name}
      -keyout ${name}.key -out ${name}.pem -addext basicConstraints=CA:${isLeaf ? 'FALSE' : 'TRUE'}
      ${isLeaf ? '-addext subjectAltName=IP:127.0.0.1' : ''}
      ${signer && `-CA ${signer}.pem -CAkey ${signer}.key`}
      ${issuerUrl && `-addext authorityInfoAccess=caIssuers;URI:${issuerUrl}`}`;
    execFileSync('openssl', args.trim().split(/\s+/), { cwd, stdio: 'pipe' });
    const read = (ending: string) => readFileSync(join(cwd, `${name}.${ending}`), 'utf8');
    return { key: read('key'), cert: read('pem') };
  };
}
