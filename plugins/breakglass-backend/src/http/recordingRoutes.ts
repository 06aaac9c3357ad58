import { BreakglassError } from '@tower/plugin-breakglass-common/internal';
import type { Request, Response, Router } from 'express';
import { pipeline } from 'node:stream/promises';
import { wholeRecording } from '../audit/AuditLog';
import type { ByteRange } from '../bucket/Bucket';
import { castType } from '../recording/Recorder';
import { segmentBytes } from '../recording/segments';
import { retainedOf } from '../sessions/sealed';
import { authorizedSession, type Api } from './api';

export function addRecordingRoutes(router: Router, api: Api): void {
  router.get('/sessions/:id/recording', async (request, response) => {
    const { caller, session } = await authorizedSession(api, 'play', response);
    const recording = retainedOf(session, api.settings, api.clock());
    const { id, sealed } = recording;
    const range = rangeOf(request, response, sealed.bytes);
    const length = range ? range.end - range.start + 1 : sealed.bytes;
    const body = await api.recorder.read(recording, range);
    response.on('close', () => body.destroy());
    // After the store has answered, since a review counts on this event, and before any byte is sent.
    if (request.method !== 'HEAD') {
      const event = { actor: caller.ref, sessionId: id };
      if (!range)
        await api.audit.record({
          ...event,
          type: 'download',
          details: wholeRecording,
        });
      else if (
        range.start === 0 &&
        length >= Math.min(sealed.bytes, segmentBytes)
      )
        await api.audit.record({ ...event, type: 'play' });
      else await api.audit.recordPartialRead(caller.ref, id, { ...range });
    }

    response.attachment(`breakglass-${id}.cast`).set({
      'Content-Type': castType,
      'Content-Length': length,
      'Accept-Ranges': 'bytes',
    });
    if (range)
      response
        .status(206)
        .set(
          'Content-Range',
          `bytes ${range.start}-${range.end}/${sealed.bytes}`,
        );
    // A failure on either side cuts the answer short of its length, which the client sees.
    if (request.method === 'HEAD') response.end();
    else await pipeline(body, response).catch(() => {});
  });
}

/** A malformed range, or several, gets the whole file, as HTTP allows. */
function rangeOf(
  request: Request,
  response: Response,
  bytes: number,
): ByteRange | undefined {
  const ranges = request.range(bytes, { combine: true });
  if (ranges === -1) {
    response.set('Content-Range', `bytes */${bytes}`);
    throw new BreakglassError(
      'bad-range',
      `Range: the recording has ${bytes} bytes.`,
    );
  }
  return typeof ranges === 'object' &&
    ranges.type === 'bytes' &&
    ranges.length === 1
    ? ranges[0]
    : undefined;
}
