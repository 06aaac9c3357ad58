import { useMe } from '../api/useMe';
import { SessionTable } from '../sessions/SessionTable';

export function MySessions({
  empty = 'You have had no session.',
}: {
  empty?: string;
}) {
  const me = useMe();
  return me ? (
    <SessionTable pageSize={10} filter={{ requester: me }} empty={empty} />
  ) : null;
}
