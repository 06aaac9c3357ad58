import { ScmIntegrations } from '@backstage/integration';
import type { RequestHook } from '@tower/plugin-breakglass-node';
import { Glass } from '../actions/Glass';
import { Locks } from '../actions/Locks';
import { Logs } from '../actions/Logs';
import { Proofs } from '../actions/Proofs';
import { Quarantines } from '../actions/Quarantines';
import { Requests } from '../actions/Requests';
import { Reviews } from '../actions/Reviews';
import { SessionActions } from '../actions/SessionActions';
import { Streams } from '../actions/Streams';
import { CicdCache } from '../targets/CicdCache';
import { CicdReader } from '../targets/CicdReader';
import { Environments } from '../targets/Environments';
import { RequestHooks } from '../targets/RequestHooks';
import { Targets } from '../targets/Targets';
import type { Followers } from './followers';
import type { Foundation } from './foundation';
import type { Runners } from './runners';
import type { Services } from './services';

export type Parts = ReturnType<typeof buildActions>;

function buildTargets(
  { urlReader, config }: Services,
  { clusters, directory, settings, clock }: Foundation,
) {
  const { labels: keys, limits, allowedTerms, copyLabels } = settings;
  const integrations = ScmIntegrations.fromConfig(config);
  const reader = new CicdReader(urlReader, integrations, limits.cicdBytes);
  const cicd = new CicdCache(reader, clock);
  const shared = { clusters, directory, cicd, keys, allowedTerms };
  const environments = new Environments({ ...shared, clock });
  const targets = new Targets({ ...shared, environments, limits, copyLabels });
  return { environments, targets };
}

/** What people can do, added to the parts that it is done with. */
export function buildActions(
  services: Services,
  below: Foundation & Followers & Runners,
  hooks: RequestHook[],
) {
  const parts = {
    ...below,
    ...buildTargets(services, below),
    hooks: new RequestHooks({ ...below, hooks }),
    locks: new Locks(below),
    proofs: new Proofs(below),
  };
  const requests = new Requests(parts);
  return {
    ...parts,
    requests,
    sessions: new SessionActions(parts),
    glass: new Glass({ ...parts, requests }),
    reviews: new Reviews(parts),
    quarantines: new Quarantines(parts),
    streams: new Streams(parts),
    logs: new Logs(parts),
  };
}
