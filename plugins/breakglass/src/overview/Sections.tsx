import { useApi } from '@backstage/core-plugin-api';
import { Flex } from '@backstage/ui';
import { NavLink, Outlet } from 'react-router-dom';
import { breakglassApiRef } from '../api/BreakglassApi';
import { useApiQuery } from '../api/useApiQuery';
import { useSessionLinks } from '../sessions/useSessionLinks';
import styles from './overview.module.css';

/** The links between the plugin's main pages, above whichever is shown. */
export function Sections() {
  const api = useApi(breakglassApiRef);
  const links = useSessionLinks();
  // Auditors and admins are known by the server's answer.
  const mayAudit = useApiQuery({
    key: ['mayAudit'],
    load: () => api.audit({ limit: 1 }),
  }).value;
  return (
    <Flex direction="column" gap="4">
      <nav aria-label="Break-glass pages" className={styles.sections}>
        <NavLink end to={links.list}>
          Overview
        </NavLink>
        <NavLink to={links.search}>Search</NavLink>
        {mayAudit && (
          <>
            <NavLink to={links.report}>Report</NavLink>
            <NavLink to={links.audit}>Audit trail</NavLink>
          </>
        )}
      </nav>
      <Outlet />
    </Flex>
  );
}
