// The real plugin, for tests of its routes. The cluster and the store answer only 503.
import { mockServices, startTestBackend } from '@backstage/backend-test-utils';
import { once } from 'node:events';
import { createServer } from 'node:http';
import { breakglassPlugin } from '../plugin';
import { toRow } from '../sessions/rows';
import { configOf, mockBackstage } from './backstage';
import { newSession, openStore } from './databases';

export async function startPortal(settings = {}) {
  const outage = createServer((_request, response) =>
    response.writeHead(503).end(),
  ).listen(0, '127.0.0.1');
  await once(outage, 'listening');
  const url = `http://127.0.0.1:${outage.address().port}`;
  const lab = await openStore('SQLITE_3');
  const { features, policy, authorize, catalog, notify, audited } =
    mockBackstage();
  const recordings = { endpoint: url, accessKey: 'a', secretKey: 'b' };
  const backend = await startTestBackend({
    features: [
      breakglassPlugin,
      ...features,
      configOf(url, { recordings, ...settings }),
      mockServices.database.factory({ knex: lab.db }),
    ],
  });

  return {
    ...lab,
    policy,
    authorize,
    catalog,
    notify,
    audited,
    call(authorization, route, body?) {
      const [method, path] = route.split(' ');
      return fetch(
        `http://localhost:${backend.server.port()}/api/breakglass${path}`,
        { method, headers: { authorization }, body: JSON.stringify(body) },
      );
    },
    /** Makes the requester's session, as the only one. */
    async seed(state, more = {}) {
      const later = Date.now() + 3_600_000;
      const session = newSession({
        state,
        requester: 'user:default/requester',
        approval: 'portal',
        lapsesAt: later,
        endsAt: later,
        extendsTo: later + 1,
        ...more,
      });
      await lab.db('sessions').delete();
      await lab.db('sessions').insert(toRow(session));
      return session.id;
    },
    async stop() {
      await backend.stop();
      outage.close().closeAllConnections();
    },
  };
}
