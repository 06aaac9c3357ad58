import { Link } from '@backstage/ui';
import type {
  BrokenGlass,
  ReportedSession,
} from '@tower/plugin-breakglass-common/internal';
import type { Column } from '../display/PlainTable';
import { formatMoment } from '../display/time';
import { shortName } from '../sessions/names';
import { useSessionLinks } from '../sessions/useSessionLinks';

export const sessionColumns: Column<ReportedSession>[] = [
  { label: 'When', cell: ({ at }) => formatMoment(at) },
  { label: 'Who', cell: ({ requester }) => shortName(requester) },
  { label: 'Session', cell: session => <SessionLink {...session} /> },
];

function SessionLink({
  sessionId,
  entityRef,
  namespace,
  state,
}: ReportedSession & Partial<Pick<BrokenGlass, 'state'>>) {
  const links = useSessionLinks();
  const name = `${shortName(entityRef)} (${namespace})`;
  if (state === 'refused') return <>{name}</>;
  return <Link href={links.session(sessionId)}>{name}</Link>;
}
