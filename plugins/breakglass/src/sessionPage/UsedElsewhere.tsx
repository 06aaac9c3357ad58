import { Button, Text } from '@backstage/ui';
import type { Session } from '@tower/plugin-breakglass-common/internal';
import { Inline, Panel } from '../display/layout';
import { EndButton } from '../sessions/EndButton';
import type { SessionActions } from '../sessions/useSessionAction';

/** Its own client starts it and has its terminal. Its page is often open as well, for the second factor. */
export const hasOwnClient = ({ via }: Session) =>
  via === 'cli' || via === 'action';

export function UsedElsewhere({
  session,
  actions,
  onOpen,
}: {
  session: Session;
  actions: SessionActions;
  onOpen(): void;
}) {
  const isAgents = session.via === 'action';
  return (
    <Panel
      title={isAgents ? 'In use by your agent' : 'Open on your command line'}
    >
      <Text as="p">
        {isAgents
          ? 'You can use its terminal meanwhile.'
          : 'Go back to your own terminal. If you open it here, it closes there.'}
      </Text>
      <Inline>
        <Button variant="secondary" onPress={onOpen}>
          Open the terminal here
        </Button>
        {session.actions.includes('end') && (
          <EndButton session={session} actions={actions} />
        )}
      </Inline>
    </Panel>
  );
}
