import { Container, Flex, PluginHeader } from '@backstage/ui';
import { RiTerminalBoxLine } from '@remixicon/react';
import { Route, Routes, useParams } from 'react-router-dom';
import { LockOut, useLockOnMe } from './api/lockOut';
import { QueryProvider } from './api/QueryProvider';
import { AuditPage } from './audit/AuditPage';
import { Panel } from './display/layout';
import { Notice } from './display/Notice';
import { LockedOutNotice } from './locks/LockedOutNotice';
import { MySessions } from './overview/MySessions';
import { OverviewPage } from './overview/OverviewPage';
import { Sections } from './overview/Sections';
import { RecordingView } from './player/RecordingView';
import { ReportPage } from './report/ReportPage';
import { AskAgain } from './request/AskAgain';
import { SearchPage } from './search/SearchPage';
import { SessionFrame } from './sessionPage/SessionFrame';
import { SessionView } from './sessionPage/SessionView';

export function Router() {
  return (
    <QueryProvider>
      <Pages />
    </QueryProvider>
  );
}

function Pages() {
  const lock = useLockOnMe();
  return (
    <Container data-testid="breakglass">
      <LockOut.Provider value={lock}>
        <Flex direction="column" gap="4">
          {lock && <LockedOutNotice lock={lock} />}
          <Routes>
            <Route
              element={
                lock ? (
                  <Panel title="Your sessions">
                    <MySessions />
                  </Panel>
                ) : (
                  <Sections />
                )
              }
            >
              <Route index element={<OverviewPage />} />
              <Route path="search" element={<SearchPage />} />
              <Route path="report" element={<ReportPage />} />
              <Route path="audit" element={<AuditPage />} />
            </Route>
            <Route path="sessions/:id/*" element={<SessionRoutes />} />
            <Route path="*" element={<NoSuchPage />} />
          </Routes>
        </Flex>
      </LockOut.Provider>
    </Container>
  );
}

/** The legacy system gives a page no header of its own. */
export function LegacyRouter() {
  return (
    <>
      <PluginHeader title="Break-glass" icon={<RiTerminalBoxLine />} />
      <Router />
    </>
  );
}

function SessionRoutes() {
  const { id = '' } = useParams();
  return (
    <SessionFrame key={id} id={id}>
      {watched => (
        <Routes>
          <Route index element={<SessionView {...watched} />} />
          <Route path="recording" element={<RecordingView {...watched} />} />
          <Route
            path="again"
            element={<AskAgain session={watched.session} />}
          />
          <Route path="*" element={<NoSuchPage />} />
        </Routes>
      )}
    </SessionFrame>
  );
}

function NoSuchPage() {
  return <Notice status="info" title="Break-glass has no such page" />;
}
