import { readFileSync, writeFileSync } from 'node:fs';
import { createServer, type Server } from 'node:http';
import { join } from 'node:path';
import { localUrl } from '../addresses.ts';
import { inCheckout, inRun } from '../paths.ts';
import { run } from '../process/run.ts';
import type { LabState } from '../sandbox/state.ts';
import { stepUp } from './stepUp.ts';

const FILES = new Map([
  ['/', ['index.html', 'text/html']],
  ['/page.js', ['page.js', 'text/javascript']],
  ['/page.css', ['page.css', 'text/css']],
  ['/config.json', ['config.json', 'application/json']],
]);

const directory = inRun('approval-page');

export async function buildApprovalPage(): Promise<void> {
  const script = inCheckout('packages/breakglass-approve/build.mjs');
  await run([process.execPath, script, directory]);
}

/** Builds the approval page, and serves it as a static host would. */
export async function createApprovalServer(lab: LabState): Promise<Server> {
  await buildApprovalPage();
  const config = {
    portalUrl: localUrl(lab.portalPort),
    issuer: stepUp.issuer,
    metadataUrl: `${localUrl(lab.providerPort)}/.well-known/openid-configuration`,
    clientId: stepUp.clientId,
    scope: 'openid email groups',
    parameters: { acr_values: stepUp.acr },
  };
  writeFileSync(join(directory, 'config.json'), JSON.stringify(config));

  return createServer(({ url = '/' }, response) => {
    const [file, type] = FILES.get(url.split('?')[0]) ?? [];
    if (!file) {
      response.writeHead(404).end();
      return;
    }
    response
      .writeHead(200, {
        'content-type': `${type}; charset=utf-8`,
        'content-security-policy': "frame-ancestors 'none'",
        'x-content-type-options': 'nosniff',
      })
      .end(readFileSync(join(directory, file)));
  });
}
