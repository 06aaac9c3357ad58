import { useApi } from '@backstage/core-plugin-api';
import { Flex, Switch } from '@backstage/ui';
import type {
  ConnectionState,
  Session,
  TerminalConnection,
} from '@tower/plugin-breakglass-common/internal';
import { useEffect, useRef, useState } from 'react';
import { breakglassApiRef } from '../api/BreakglassApi';
import type { SessionActions } from '../sessions/useSessionAction';
import { ConnectionNotice } from './ConnectionNotice';
import { LinkDialog } from './LinkDialog';
import { mountTerminal, type MountedTerminal } from './mountTerminal';
import { RecordedBanner, type BannerDialog } from './RecordedBanner';
import { SearchBar } from './SearchBar';
import { describeShortcuts, isMac } from './shortcuts';
import styles from './terminal.module.css';
import { TitleWarning } from './TitleWarning';
import { useLeaveGuard } from './useLeaveGuard';

export function SessionTerminal({
  session,
  actions,
  askForMore,
  onEnded,
  isShort,
  isUnderNotice,
}: {
  session: Session;
  actions: SessionActions;
  askForMore: BannerDialog;
  onEnded(): void;
  /** It leaves room in the window for what follows it. */
  isShort?: boolean;
  isUnderNotice?: boolean;
}) {
  const api = useApi(breakglassApiRef);
  const element = useRef<HTMLDivElement>(null);
  const [terminal, setTerminal] = useState<MountedTerminal>();
  const [state, setState] = useState<ConnectionState>({ phase: 'connecting' });
  const [link, setLink] = useState<URL>();
  const [searchSummons, setSearchSummons] = useState(0);

  useEffect(() => {
    const mounted = mountTerminal(element.current!, {
      address: offset => api.terminal(session.id, offset),
      onState: setState,
      onLink: setLink,
      onSearch: () => setSearchSummons(count => count + 1),
    });
    setTerminal(mounted);
    return mounted.dispose;
  }, [api, session.id]);

  useEffect(() => {
    if (state.phase === 'ended') onEnded();
  }, [state.phase, onEnded]);

  // Also after the extension, whose button goes away with the focus on it.
  useEffect(() => terminal?.screen.focus(), [terminal, session.endsAt]);

  useLeaveGuard(session.id, terminal?.connection, state);

  /** For a notice's button, which goes away with the focus on it. */
  const pressing = (act: (connection: TerminalConnection) => void) => () => {
    if (!terminal) return;
    act(terminal.connection);
    terminal.screen.focus();
  };

  function closeSearch() {
    setSearchSummons(0);
    // A match left selected would turn the next Ctrl+C into a copy.
    terminal?.screen.clearSelection();
    terminal?.screen.focus();
  }

  return (
    <Flex direction="column" gap="2">
      <div
        className={styles.frame}
        data-short={isShort}
        data-under-notice={isUnderNotice}
      >
        <RecordedBanner
          session={session}
          actions={actions}
          askForMore={askForMore}
          onSearch={() => setSearchSummons(searchSummons + 1)}
          onKeptOpen={() => terminal?.screen.focus()}
        />
        <div className={styles.stage}>
          <div className={styles.overlay}>
            {terminal && searchSummons > 0 && (
              <SearchBar
                search={terminal.search}
                summons={searchSummons}
                onClose={closeSearch}
              />
            )}
            <ConnectionNotice
              state={state}
              onConnect={pressing(connection => connection.connect())}
              onResumeTyping={pressing(connection => connection.resumeTyping())}
              onKeepAlive={pressing(connection => connection.keepAlive())}
            />
          </div>
          <div
            ref={element}
            role="group"
            aria-label="Terminal. Shift+Tab leaves it."
            className={styles.screen}
            data-live={state.phase === 'live' && !state.keysLost}
          />
        </div>
      </div>
      <div className={styles.footer}>
        {describeShortcuts(isMac).map(([does, keys]) => (
          <span key={does}>
            {does} <kbd>{keys}</kbd>
          </span>
        ))}
        <Switch
          label="Screen reader mode"
          onChange={on => {
            if (terminal) terminal.screen.options.screenReaderMode = on;
          }}
        />
      </div>
      <TitleWarning session={session} state={state} />
      <LinkDialog url={link} onClose={() => setLink(undefined)} />
    </Flex>
  );
}
