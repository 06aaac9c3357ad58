import {
  evidenceQuerySchema,
  type Commands,
  type SignedManifest,
  type Trust,
} from '@tower/plugin-breakglass-common/internal';
import type { Router } from 'express';
import { pipeline } from 'node:stream/promises';
import { recentProvider } from '../actions/identityProvider';
import { sessionArchive, writeArchive } from '../evidence/archives';
import { retainedOf, sealedOf } from '../sessions/sealed';
import { authorizedSession, type Api } from './api';
import { parse } from './parse';

export function addEvidenceRoutes(router: Router, api: Api): void {
  const {
    callers,
    audit,
    recorder,
    anchor,
    anchoring,
    documents,
    indexer,
    settings,
    clock,
  } = api;
  const downloaded = (actor: string, sessionId: string, what: string) =>
    audit.record({ type: 'download', actor, sessionId, details: { what } });
  const knownProvider =
    settings.stepUp && recentProvider(settings.stepUp, clock);

  router.get('/trust', async (request, response) => {
    await callers.credentials(request);
    const [trust, provider] = await Promise.all([
      anchor.trust() satisfies Promise<Trust>,
      // The player needs the rest even while the provider is down.
      knownProvider?.(),
    ]);
    response.json({ ...trust, provider });
  });

  router.get('/sessions/:id/manifest', async (_request, response) => {
    const { session } = await authorizedSession(api, 'see', response);
    const sealed = sealedOf(session, settings);
    response.json(
      (await anchoring.signedManifest(sealed)) satisfies SignedManifest,
    );
  });

  router.get('/sessions/:id/evidence', async (request, response) => {
    const { manifestOnly } = parse(evidenceQuerySchema, request.query);
    const action = manifestOnly ? 'see' : 'play';
    const { caller, session } = await authorizedSession(api, action, response);
    const sealed = manifestOnly
      ? sealedOf(session, settings)
      : retainedOf(session, settings, clock());
    const recording = manifestOnly ? undefined : await recorder.read(sealed);
    response.on('close', () => recording?.destroy());
    const what = manifestOnly ? 'manifest' : 'evidence';
    await downloaded(caller.ref, session.id, what);
    response.attachment(`breakglass-${session.id}-${what}.tar.gz`);
    // The answer is cut short, which the client sees.
    await writeArchive(
      sessionArchive({ anchor, documents }, sealed, recording),
      response,
    ).catch(() => {});
  });

  router.get('/sessions/:id/commands', async (_request, response) => {
    const { caller, session } = await authorizedSession(api, 'play', response);
    const commands = await indexer.commands(
      session,
      retainedOf(session, settings, clock()),
    );
    await audit.recordPartialRead(caller.ref, session.id, { part: 'commands' });
    response.json(commands satisfies Commands);
  });

  router.get('/sessions/:id/transcript', async (_request, response) => {
    const { caller, session } = await authorizedSession(api, 'play', response);
    const transcript = recorder.transcribe(
      retainedOf(session, settings, clock()),
    );
    // Before the headers, so that a store which is down gets its own error.
    const first = await transcript.next();
    async function* text() {
      for (let next = first; !next.done; next = await transcript.next())
        yield next.value.map(block => block.text).join('');
    }
    try {
      await downloaded(caller.ref, session.id, 'transcript');
      response.attachment(`breakglass-${session.id}.txt`);
      await pipeline(text, response).catch(() => {});
    } finally {
      await transcript.return(undefined);
    }
  });
}
