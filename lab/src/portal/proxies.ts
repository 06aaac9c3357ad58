// What other people put in front of a portal. Start them inside the lab.
import { mkdirSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { localUrl } from '../addresses.ts';
import { inRun } from '../paths.ts';
import { answers } from '../process/probes.ts';
import { Service } from '../process/Service.ts';
import { READINESS } from './roundRobin.ts';

export function gateway(port: number, behind: string): Service {
  const main = join(import.meta.dirname, 'gatewayMain.ts');
  return new Service(`gateway-${port}`, () => ({
    command: [process.execPath, main, String(port), behind],
    probe: () => answers(`${localUrl(port)}${READINESS}`),
  }));
}

/** `locations` is asked at each start. */
export function nginx(port: number, locations: () => string): Service {
  const directory = inRun(`nginx-${port}`);
  const file = join(directory, 'nginx.conf');
  const temporary = ['client_body', 'proxy', 'fastcgi', 'uwsgi', 'scgi'];
  return new Service(`nginx-${port}`, () => {
    mkdirSync(directory, { recursive: true });
    writeFileSync(
      file,
      `daemon off; master_process off; pid nginx.pid; user root root;
      events {}
      http {
        access_log off;
        ${temporary.map(name => `${name}_temp_path ${name};`).join(' ')}
        server {
          listen 127.0.0.1:${port};
          location = /ready { return 200; }
          ${locations()}
        }
      }`,
    );
    return {
      command: ['nginx', '-p', directory, '-c', file, '-e', 'stderr'],
      probe: () => answers(`${localUrl(port)}/ready`),
    };
  });
}
