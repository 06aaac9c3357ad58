import { Link } from '@backstage/ui';
import type { Session } from '@tower/plugin-breakglass-common/internal';
import { Notice } from '../display/Notice';
import { useSessionLinks } from '../sessions/useSessionLinks';

/** For an approver: what a request asks for beyond the session that it replaces. */
export function Additions({
  session: { replaces, added = [] },
}: {
  session: Session;
}) {
  const links = useSessionLinks();
  if (!replaces) return null;
  return (
    <Notice status="info" title="This is a request for more">
      It replaces{' '}
      <Link variant="body-small" href={links.session(replaces)}>
        an earlier session
      </Link>
      , and adds only:
      <ul aria-label="What is added">
        {added.map(addition => (
          <li key={addition}>
            <strong>{addition}</strong>
          </li>
        ))}
      </ul>
      The terms below are those of the new session, as a whole.
    </Notice>
  );
}
