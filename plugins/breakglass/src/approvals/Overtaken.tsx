import type { Session } from '@tower/plugin-breakglass-common/internal';
import { Answer } from '../display/Answer';
import { Verbatim } from '../display/layout';
import { shortName } from '../sessions/names';
import type { Deciding } from './useDecision';

export const notRecorded = {
  approve: 'Your approval was not recorded',
  deny: 'Your denial was not recorded',
};

/** In place of an approver's buttons, so that someone else's answer cannot pass for their own. */
export function Overtaken({
  session,
  deciding: { pressed, note, drop },
}: {
  session: Session;
  deciding: Deciding;
}) {
  return (
    <Answer
      status="warning"
      title={
        pressed ? notRecorded[pressed] : 'This request no longer waits for you'
      }
      dismiss="Show the session"
      onDismiss={drop}
    >
      {describeCause(session)}
      {note && ' Your note above was not sent.'}
      {session.decision?.note && (
        <>
          <br />
          Their note: <Verbatim>{session.decision.note}</Verbatim>
        </>
      )}
    </Answer>
  );
}

function describeCause({ decision, state }: Session): string {
  if (decision)
    return `${shortName(decision.by)} ${decision.approved ? 'approved' : 'denied'} it first.`;
  if (state === 'cancelled') return 'The request was cancelled.';
  return state === 'lapsed'
    ? 'The request lapsed.'
    : 'You may no longer answer it.';
}
