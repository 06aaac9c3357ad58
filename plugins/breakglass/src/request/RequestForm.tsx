import { Flex, TextAreaField, TextField } from '@backstage/ui';
import type { Targets } from '@tower/plugin-breakglass-common/internal';
import { useRef, useState, type FormEvent } from 'react';
import { useAttempt } from '../api/useAttempt';
import { ApproversNotice } from '../approvals/ApproversNotice';
import { AttemptFailure } from '../display/AttemptFailure';
import { Columns, Panel } from '../display/layout';
import { FailureNotice, Notice } from '../display/Notice';
import { SinglePressButton } from '../display/SinglePressButton';
import { BreakGlassButton } from '../glass/BreakGlassButton';
import { useGlassBreaker } from '../glass/useGlassBreaker';
import { placeOf } from '../sessions/names';
import { OpenSessionNotice } from '../sessions/OpenSessionNotice';
import { TermsPanel } from '../sessions/TermsPanel';
import { useAsk } from '../sessions/useAsk';
import { AccessFields } from './AccessFields';
import { choose, problemsOf, requestOf, type Draft } from './draft';
import { applyPreset, presetOf, presets } from './presets';
import styles from './request.module.css';
import { TargetFields } from './TargetFields';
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
  targets: { environments, glass },
  initial,
  onRefused,
}: RequestFormProps) {
  const ask = useAsk();
  const breaker = useGlassBreaker();
  const form = useRef<HTMLFormElement>(null);
  const [draft, setDraft] = useState<Draft>(() => ({
    // Fixed now, so that a later poll cannot move the request to production unannounced.
    environment: placeOf(choose(initial, environments).environment),
    ...initial,
  }));
  const sending = useAttempt();

  const choice = choose(draft, environments);
  const { environment, terms } = choice;
  const request = environment.refusal
    ? undefined
    : requestOf(entityRef, choice);
  const { preview, failure: previewFailure } = usePreview(
    request,
    choice.pod?.status,
  );
  const refusal = environment.refusal ?? preview?.refusal;
  // The preview can widen the terms, so nobody asks before it has answered.
  const ready = !refusal && Boolean(preview ?? previewFailure);
  const problems = problemsOf(draft);
  const whole = request && {
    ...request,
    reason: draft.reason,
    incidentUrl: draft.incidentUrl.trim() || undefined,
  };

  function change(part: Partial<Draft>) {
    setDraft({ ...draft, ...part });
    sending.dismiss();
  }

  async function submit(event: FormEvent) {
    event.preventDefault();
    if (!whole || !ready || breaker.attempt.pending) return;
    if (!(await sending.run(() => ask(whole)))) onRefused();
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
              onChange={preset =>
                change({ preset, terms: applyPreset(preset, terms) })
              }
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
          <AccessFields
            terms={terms}
            egressProfiles={environment.egressProfiles}
            onChange={next => change({ terms: next })}
          />
        </Flex>
        <Flex direction="column" gap="4" className={styles.summary}>
          <TermsPanel
            terms={preview?.terms ?? terms}
            notices={preview?.notices ?? []}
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
            {refusal && (
              <FailureNotice title="This would be refused" failure={refusal} />
            )}
            {!refusal && <ApproversNotice approvers={environment.approvers} />}
            {previewFailure && (
              <Notice
                status="warning"
                title="These choices could not be checked"
              >
                {previewFailure.message}
              </Notice>
            )}
            {sending.failure?.code === 'busy' && <OpenSessionNotice />}
            <SinglePressButton
              type="submit"
              size="medium"
              isDisabled={!ready}
              isPending={sending.pending}
            >
              {environment.needsApproval ? 'Ask for approval' : 'Start session'}
            </SinglePressButton>
            <AttemptFailure
              title="The request was not made"
              attempt={sending}
            />
            {glass && whole && environment.needsApproval && (
              <BreakGlassButton
                glass={glass}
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
