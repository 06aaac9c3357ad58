import { useApi } from '@backstage/core-plugin-api';
import { breakglassApiRef } from '../api/BreakglassApi';
import { useApiQuery } from '../api/useApiQuery';
import { Halves } from '../display/layout';
import { FewApprovers, Unanswered } from '../report/AttentionTables';

/** What would make the next request wait in vain. It takes no room while there is nothing to act on. */
export function AttentionPanels() {
  const api = useApi(breakglassApiRef);
  const attention = useApiQuery({
    key: ['attention'],
    load: () => api.attention(),
    pollMs: () => 300_000,
  }).value;
  if (!attention) return null;
  const { unanswered, fewApprovers } = attention;
  if (unanswered.length + fewApprovers.length === 0) return null;
  return (
    <Halves>
      <Unanswered {...attention} when="in the last seven days" />
      <FewApprovers {...attention} />
    </Halves>
  );
}
