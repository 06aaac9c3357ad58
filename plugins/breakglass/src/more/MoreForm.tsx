import { useApi } from '@backstage/core-plugin-api';
import {
  Button,
  DialogBody,
  DialogFooter,
  Flex,
  Text,
  TextAreaField,
} from '@backstage/ui';
import {
  additionsOf,
  listed,
  type Session,
} from '@tower/plugin-breakglass-common/internal';
import { useId, type FormEvent } from 'react';
import { breakglassApiRef } from '../api/BreakglassApi';
import { useAttempt } from '../api/useAttempt';
import { useTargets } from '../api/useTargets';
import { AttemptFailure } from '../display/AttemptFailure';
import styles from '../display/display.module.css';
import { FailureNotice, LoadStatus, Notice } from '../display/Notice';
import { SinglePressButton } from '../display/SinglePressButton';
import { choose, problemsOf, requestOf, type Draft } from '../request/draft';
import { DraftAccess } from '../request/DraftAccess';
import { usePreview } from '../request/usePreview';
import { PodGoneNotice } from '../sessions/PodGoneNotice';

interface MoreFormProps {
  session: Session;
  draft: Draft;
  onChange(change: Partial<Draft>): void;
  /** A dialog that has closed still takes presses while it fades. */
  isClosing: boolean;
  isAskedAlready: boolean;
  onAsked(request: Session): void;
}

export function MoreForm({
  session,
  draft,
  onChange,
  isClosing,
  isAskedAlready,
  onAsked,
}: MoreFormProps) {
  const api = useApi(breakglassApiRef);
  const formId = useId();
  const sending = useAttempt();
  const targets = useTargets(session.entityRef);
  const choice = choose(draft, targets.value?.environments ?? []);
  const { environment, pod, successor } = choice;
  const request = requestOf(session.entityRef, choice);
  const { preview, failure } = usePreview(request, pod?.status);
  const refusal = environment?.refusal ?? preview?.refusal ?? failure;
  const isReady = preview !== undefined && !refusal && !isAskedAlready;

  async function submit(event: FormEvent) {
    event.preventDefault();
    if (!request || !isReady || isClosing) return;
    const { id: replaces, incidentUrl } = session;
    const whole = { ...request, reason: draft.reason, incidentUrl, replaces };
    const expectedTier = environment?.tier;
    const isAsked = await sending.run(async () =>
      onAsked(await api.request({ ...whole, expectedTier })),
    );
    if (!isAsked) targets.refresh();
  }

  return (
    <>
      <DialogBody>
        <form id={formId} aria-label="Ask for more" onSubmit={submit}>
          <Flex direction="column" gap="3">
            <Text as="p">
              This shell stays open until the new one is ready. Its scratch
              files and its programs do not carry over.
            </Text>
            <LoadStatus what="environment" of={targets} />
            {environment && (
              <DraftAccess {...{ draft, choice, preview, onChange }} />
            )}
            <TextAreaField
              label="Reason"
              rows={2}
              value={draft.reason}
              onChange={reason => onChange({ reason })}
              validate={() => problemsOf(draft).reason}
            />
            {preview?.notices
              .filter(notice => !session.notices.includes(notice))
              .map(notice => (
                <Notice key={notice} status="info" title={notice} />
              ))}
          </Flex>
        </form>
      </DialogBody>
      <DialogFooter className={styles.row}>
        <div className={styles.wide}>
          {environment && !environment.refusal && draft.pod && !pod && (
            <PodGoneNotice
              pod={draft.pod.name}
              successor={successor?.name}
              onAccept={() => onChange({ pod: successor })}
            />
          )}
          {isAskedAlready && !isClosing && !sending.pending && (
            <Notice status="info" title="You have asked for more already">
              Start or cancel that request first. It is above the terminal.
            </Notice>
          )}
          {refusal && (
            <FailureNotice title="This would be refused" failure={refusal} />
          )}
          {request && !refusal && (
            <Text as="p" role="status">
              This adds{' '}
              <strong>
                {listed(
                  additionsOf(session, {
                    ...(preview?.terms ?? choice.terms),
                    pod: request.pod,
                    container: session.container,
                  }),
                )}
              </strong>
              .
            </Text>
          )}
          <AttemptFailure title="The request was not made" attempt={sending} />
        </div>
        <Button variant="secondary" slot="close">
          Go back
        </Button>
        <SinglePressButton
          type="submit"
          form={formId}
          isDisabled={!isReady}
          isPending={sending.pending}
        >
          {environment?.needsApproval ? 'Ask for approval' : 'Start new shell'}
        </SinglePressButton>
      </DialogFooter>
    </>
  );
}
