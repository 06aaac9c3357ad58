import { useApi } from '@backstage/core-plugin-api';
import { useQuery } from '@tanstack/react-query';
import {
  failureOf,
  sleep,
  type Failure,
  type Preview,
  type PreviewRequest,
} from '@tower/plugin-breakglass-common/internal';
import { breakglassApiRef } from '../api/BreakglassApi';

const debounceMs = 200;

interface Answer {
  preview?: Preview;
  failure?: Failure;
}

/** What the server says of these exact choices: nothing, while it has answered only for earlier ones. */
export function usePreview(
  request: PreviewRequest | undefined,
  podStatus: string | undefined,
): Answer {
  const api = useApi(breakglassApiRef);
  const choices = JSON.stringify(request);
  const { data } = useQuery<Answer>({
    // A refusal may end when the pod's status changes.
    queryKey: ['preview', choices, podStatus],
    enabled: Boolean(request),
    async queryFn({ signal }) {
      await sleep(debounceMs, signal);
      return api.preview(request!).then(
        preview => ({ preview }),
        error => ({ failure: failureOf(error) }),
      );
    },
    placeholderData: (answer, earlier) =>
      earlier?.queryKey[1] === choices ? answer : undefined,
  });
  return data ?? {};
}
