import {
  fileQuerySchema,
  runRequestSchema,
  type RunResult,
} from '@tower/plugin-breakglass-common/internal';
import type { Request, Router } from 'express';
import { posix } from 'node:path';
import { seconds } from '../clock';
import { authorizedSession, type Api } from './api';
import { parse } from './parse';

export function addStreamRoutes(router: Router, api: Api): void {
  const { streams, settings } = api;

  router.post('/sessions/:id/run', async (request, response) => {
    const { session } = await authorizedSession(api, 'run', response);
    const { argv, stdin, timeoutSeconds } = parse(
      runRequestSchema,
      request.body,
    );
    const most = settings.limits.runOutputBytes;
    const printed = { stdout: [] as Buffer[], stderr: [] as Buffer[] };
    let bytes = 0;
    let stopped: string | undefined;

    const command = await streams.run(session, {
      argv,
      async onOutput(output, data) {
        printed[output].push(data.subarray(0, most - bytes));
        bytes += data.length;
        if (bytes > most)
          stop(`It printed more than the limit of ${most} bytes.`);
      },
    });
    function stop(why: string) {
      stopped ??= why;
      command.close();
    }
    const timeout = setTimeout(
      () => stop(`It ran for longer than ${timeoutSeconds} seconds.`),
      timeoutSeconds * seconds,
    );
    const hangUp = () => stop('The caller hung up.');
    response.on('close', hangUp);
    if (response.closed) hangUp();
    command.stdin.end(stdin);

    const exitCode = await command.exited
      .catch(error => {
        if (!stopped) throw error;
        return undefined;
      })
      .finally(() => clearTimeout(timeout));
    response.json({
      exitCode,
      stopped,
      stdout: Buffer.concat(printed.stdout).toString(),
      stderr: Buffer.concat(printed.stderr).toString(),
    } satisfies RunResult);
  });

  router.get('/sessions/:id/file', async (request, response, next) => {
    // It would be on record as a download.
    if (request.method === 'HEAD') return next();
    const { session } = await authorizedSession(api, 'download', response);
    const { path } = parse(fileQuerySchema, request.query);
    const { chunks, close, size, offset, version } = await streams.download(
      session,
      {
        path,
        ...resumptionOf(request),
      },
    );

    response.attachment(posix.basename(path)).set({
      'Content-Type': `application/octet-stream; version=${version}; size=${size}`,
      'Content-Length': size - offset,
      'X-Content-Type-Options': 'nosniff',
      'Accept-Ranges': 'bytes',
      ETag: `"${version}"`,
      // Otherwise Backstage would compress it, on the thread that relays the terminals.
      'Cache-Control': 'no-store, no-transform',
      // Otherwise nginx would spool the file to its own disk.
      'X-Accel-Buffering': 'no',
    });
    if (offset > 0)
      response
        .status(206)
        .set('Content-Range', `bytes ${offset}-${size - 1}/${size}`);
    response.flushHeaders();
    response.on('close', close);
    let left = size - offset;
    for await (const chunk of chunks) {
      left -= chunk.length;
      if (left < 0 || response.closed) break;
      await new Promise(written => response.write(chunk, written));
    }
    // A failure on either side cuts the answer short of its length, which the client sees.
    if (left === 0) response.end();
    else response.destroy();
    return close();
  });
}

/** Only the rest of a file can be asked for. Any other range gets the whole, as HTTP allows. */
function resumptionOf(request: Request): { offset?: number; version?: string } {
  const offset = /^bytes=(\d{1,15})-$/.exec(request.get('Range') ?? '')?.[1];
  return offset
    ? {
        offset: Number(offset),
        version: request.get('If-Range')?.replace(/^"(\w+)"$/, '$1'),
      }
    : {};
}
