import { useRouteRef } from '@backstage/core-plugin-api';
import type { Mode } from '@tower/plugin-breakglass-common/internal';
import { rootRouteRef } from '../routes';

export function useSessionLinks() {
  const list = useRouteRef(rootRouteRef)();
  const session = (id: string) => `${list}/sessions/${encodeURIComponent(id)}`;
  return {
    list,
    session,
    search: `${list}/search`,
    report: `${list}/report`,
    audit: `${list}/audit`,
    recording: (id: string, seconds?: number) =>
      `${session(id)}/recording${seconds === undefined ? '' : `?t=${seconds}`}`,
    again: (id: string, mode?: Mode) =>
      `${session(id)}/again${mode ? `?mode=${mode}` : ''}`,
  };
}
