import { mkdirSync, readFileSync } from 'node:fs';
import { nodeAddress } from '../addresses.ts';
import { shopDatabase } from '../demo/workload.ts';
import { toolEnvironment } from '../install/toolEnvironment.ts';
import { inRun } from '../paths.ts';
import { run } from '../process/run.ts';
import { writeKubeconfig } from './kubeconfig.ts';

export const pki = (file: string) => inRun('pki', file);

const openssl = (...args: string[]) =>
  run(['openssl', ...args], { cwd: pki(''), env: toolEnvironment() });

function issue(name: string, subject: string, ...args: string[]) {
  return openssl(
    ...[
      'req',
      '-x509',
      '-newkey',
      'ec',
      '-pkeyopt',
      'ec_paramgen_curve:P-256',
      '-noenc',
      '-days',
      '365',
    ],
    ...[
      '-keyout',
      `${name}.key`,
      '-out',
      `${name}.crt`,
      '-subj',
      subject,
      ...args,
    ],
  );
}

export async function createPki(): Promise<void> {
  mkdirSync(pki(''));
  const leaf = [
    '-CA',
    'ca.crt',
    '-CAkey',
    'ca.key',
    '-addext',
    'basicConstraints=CA:FALSE',
  ];
  await issue('ca', '/CN=lab', '-addext', 'keyUsage=critical,keyCertSign');
  await issue(
    'apiserver',
    '/CN=apiserver',
    ...leaf,
    '-addext',
    `subjectAltName=DNS:localhost,IP:127.0.0.1,IP:${nodeAddress}`,
  );
  await issue(
    'issuer',
    '/CN=issuer',
    ...leaf,
    '-addext',
    'subjectAltName=DNS:localhost',
  );
  await issue(
    'database',
    '/CN=database',
    ...leaf,
    '-addext',
    `subjectAltName=DNS:${shopDatabase.host}`,
  );
  await openssl('genrsa', '-out', 'provider.key', '2048');
  await issue('admin', '/O=system:masters/CN=admin', ...leaf);
  await openssl('genrsa', '-out', 'service-accounts.key', '2048');
}

export function adminCredentials() {
  return {
    ca: readFileSync(pki('ca.crt')),
    cert: readFileSync(pki('admin.crt')),
    key: readFileSync(pki('admin.key')),
  };
}

export function writeAdminKubeconfig(file: string, server: string): void {
  const { ca, cert, key } = adminCredentials();
  const cluster = {
    server,
    'certificate-authority-data': ca.toString('base64'),
  };
  const user = {
    'client-certificate-data': cert.toString('base64'),
    'client-key-data': key.toString('base64'),
  };
  writeKubeconfig(file, cluster, user);
}
