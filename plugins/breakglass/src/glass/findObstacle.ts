import {
  debuggablePods,
  failureOf,
  isPassing,
  type SessionRequest,
} from '@tower/plugin-breakglass-common/internal';
import type { BreakglassApi } from '../api/BreakglassApi';
import { placeOf } from '../sessions/names';
import { successorsOf } from '../sessions/successor';

export type Obstacle =
  { kind: 'gone'; successor?: string } | { kind: 'refused'; message: string };

/** Why breaking the glass would alarm everyone and give no session. A check that cannot be made keeps nobody out. */
export async function findObstacle(
  api: BreakglassApi,
  { reason, incidentUrl, breakGlass, replaces, ...choices }: SessionRequest,
): Promise<Obstacle | undefined> {
  const refusal = await api
    .preview(choices)
    .then(preview => preview.refusal, failureOf);
  if (!refusal || isPassing(refusal) || refusal.code === 'internal')
    return undefined;

  const targets = await api
    .targets(choices.entityRef, { fresh: true })
    .catch(() => undefined);
  const environment = targets?.environments.find(
    each => placeOf(each) === placeOf(choices),
  );
  if (
    !environment ||
    environment.refusal ||
    debuggablePods(environment.pods).some(({ name }) => name === choices.pod)
  )
    return { kind: 'refused', message: refusal.message };
  const [successor] = successorsOf({ name: choices.pod }, environment.pods);
  return { kind: 'gone', successor: successor?.name };
}
