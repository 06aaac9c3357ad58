import { Flex, TextAreaField, TextField } from '@backstage/ui';
import {
  blockerOfRequest,
  type Targets,
} from '@tower/plugin-breakglass-common/internal';
import { useEffect, useRef, useState, type FormEvent } from 'react';
import { useAttempt } from '../api/useAttempt';
import { ApproversNotice } from '../approvals/ApproversNotice';
import { AttemptFailure } from '../display/AttemptFailure';
import { Columns, Panel } from '../display/layout';
import { FailureNotice, Notice } from '../display/Notice';
import { SinglePressButton } from '../display/SinglePressButton';
import { BreakGlassButton } from '../glass/BreakGlassButton';
import { useGlassBreaker } from '../glass/useGlassBreaker';
import { OpenSession } from '../sessions/OpenSessionNotice';
import { PodGoneNotice } from '../sessions/PodGoneNotice';
import { TermsPanel } from '../sessions/TermsPanel';
import { useAsk } from '../sessions/useAsk';
import { useOpenSessions } from '../sessions/useOpenSessions';
import {
  choose,
  problemsOf,
  requestOf,
  withDefaults,
  withHeldCopy,
  withPreset,
  type Draft,
} from './draft';
import { DraftAccess } from './DraftAccess';
import { presetOf, presets } from './presets';
import styles from './request.module.css';
import { TargetFields } from './TargetFields';
import { TargetSummary } from './TargetSummary';
import { Tiles } from './Tiles';
import { usePreview } from './usePreview';

interface RequestFormProps {
  entityRef: string;
  targets: Targets;
  initial: Draft;
  /** The server refused, perhaps because `targets` is out of date. */
  onRefused(): void;
}

export function RequestForm({
  entityRef,
  targets: { environments, glass, sessionsPerPerson },
  initial,
  onRefused,
}: RequestFormProps) {
  const ask = useAsk();
  const breaker = useGlassBreaker();
  const form = useRef<HTMLFormElement>(null);
  const openSessions = useOpenSessions();
  const [held, setDraft] = useState(initial);
  const draft = withDefaults(held, environments);
  if (draft !== held) setDraft(draft);
  const sending = useAttempt();

  const choice = choose(draft, environments);
  const { environment, terms } = choice;
  const request = requestOf(entityRef, choice);
  const open =
    request &&
    blockerOfRequest(
      { ...request, startsAtOnce: !environment?.needsApproval },
      openSessions.value?.items ?? [],
      sessionsPerPerson,
    )?.session;
  const { preview, failure: previewFailure } = usePreview(
    request,
    choice.pod?.status,
  );
  const refusal = environment?.refusal ?? preview?.refusal;
  const whyHeldCopy = environment?.refusal ? undefined : preview?.whyHeldCopy;
  const isStale = previewFailure?.code === 'not-found';
  useEffect(() => {
    if (isStale) onRefused();
  }, [isStale, onRefused]);
  // The preview can widen the terms, so nobody asks before it has answered.
  const ready = !refusal && !isStale && Boolean(preview ?? previewFailure);
  const problems = problemsOf(draft);
  const whole = request && {
    ...request,
    reason: draft.reason,
    incidentUrl: draft.incidentUrl.trim() || undefined,
  };

  const isOverrulable =
    glass?.overrulesHooks && sending.failure?.code.startsWith('hook-');

  function change(part: Partial<Draft>) {
    setDraft({ ...draft, ...part });
    sending.dismiss();
  }

  async function submit(event: FormEvent) {
    event.preventDefault();
    if (!whole || !ready || open || breaker.attempt.pending) return;
    const expectedTier = environment?.tier;
    if (await sending.run(() => ask({ ...whole, expectedTier }))) return;
    onRefused();
    openSessions.refresh();
  }

  return (
    <form ref={form} aria-label="Request a session" onSubmit={submit}>
      <Columns>
        <Flex direction="column" gap="4">
          <Panel title="What do you need to find out?">
            <Tiles
              label="What do you need to find out?"
              hideLabel
              value={presetOf(terms)?.id}
              onChange={preset => change(withPreset(draft, preset))}
              tiles={presets.map(({ id, question, gives }) => ({
                value: id,
                title: question,
                detail: gives,
              }))}
            />
          </Panel>
          <TargetFields
            environments={environments}
            draft={draft}
            choice={choice}
            onChange={change}
          />
          <DraftAccess
            draft={draft}
            choice={choice}
            preview={preview}
            onChange={change}
          />
        </Flex>
        <Flex direction="column" gap="4" className={styles.summary}>
          <TermsPanel
            terms={preview?.terms ?? terms}
            notices={
              preview?.notices.filter(each => each !== whyHeldCopy) ?? []
            }
            withHints
          />
          <Panel title="Why?">
            <TextAreaField
              label="Reason"
              rows={2}
              placeholder="What is wrong, and what will you look at?"
              value={draft.reason}
              onChange={reason => change({ reason })}
              validate={() => problems.reason}
            />
            <TextField
              label="Incident link"
              secondaryLabel="Optional"
              inputMode="url"
              placeholder="https://"
              value={draft.incidentUrl}
              onChange={incidentUrl => change({ incidentUrl })}
              validate={() => problems.incidentUrl}
            />
            <TargetSummary choice={choice} />
            {!environment && (
              <Notice
                status="warning"
                title={`${draft.environment} is not available now`}
              >
                Choose another environment.
              </Notice>
            )}
            {environment &&
              !environment.refusal &&
              draft.pod &&
              !choice.pod && (
                <PodGoneNotice
                  pod={draft.pod.name}
                  successor={choice.successor?.name}
                  onAccept={() => change({ pod: choice.successor })}
                />
              )}
            {refusal && refusal.message !== whyHeldCopy && (
              <FailureNotice title="This would be refused" failure={refusal} />
            )}
            {whyHeldCopy && (
              <Notice
                status={refusal ? 'danger' : 'warning'}
                title={
                  refusal
                    ? 'This would be refused'
                    : 'The shell may not be able to read the app'
                }
                action={
                  <SinglePressButton
                    variant="secondary"
                    onPress={() =>
                      change(
                        withHeldCopy(draft, { forCrash: Boolean(refusal) }),
                      )
                    }
                  >
                    Use a held copy
                  </SinglePressButton>
                }
              >
                {whyHeldCopy}
              </Notice>
            )}
            {!refusal && <ApproversNotice approvers={environment?.approvers} />}
            {previewFailure && (
              <Notice
                status="warning"
                title="These choices could not be checked"
              >
                {previewFailure.message}
              </Notice>
            )}
            {open && !sending.pending && (
              <OpenSession session={open} isInTheWay />
            )}
            <SinglePressButton
              type="submit"
              size="medium"
              isDisabled={!ready || Boolean(open)}
              isPending={sending.pending}
            >
              {environment?.needsApproval
                ? 'Ask for approval'
                : 'Start session'}
            </SinglePressButton>
            <AttemptFailure
              title="The request was not made"
              attempt={sending}
            />
            {glass &&
              whole &&
              (environment?.needsApproval || isOverrulable) && (
                <BreakGlassButton
                  glass={glass}
                  sessionsPerPerson={sessionsPerPerson}
                  request={whole}
                  breaker={breaker}
                  isDisabled={!ready || sending.pending}
                  validate={() => form.current!.reportValidity()}
                />
              )}
          </Panel>
        </Flex>
      </Columns>
    </form>
  );
}
