import { Text } from '@backstage/ui';
import type { Choice } from './draft';

/** Where the request goes, beside the button that sends it. */
export function TargetSummary({
  choice: { environment, pod, container, terms },
}: {
  choice: Choice;
}) {
  if (!environment || !pod) return null;
  return (
    <Text as="p">
      {terms.mode === 'live' ? 'Live in' : 'A copy of'}{' '}
      <strong>{pod.name}</strong>, container {container}, in{' '}
      {environment.namespace}.
      {terms.restart && ' Ending the session restarts that pod.'}
    </Text>
  );
}
