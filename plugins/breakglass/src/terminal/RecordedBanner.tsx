import { useApi } from '@backstage/core-plugin-api';
import { ButtonIcon, type ButtonProps } from '@backstage/ui';
import { RiRecordCircleFill, RiSearchLine } from '@remixicon/react';
import type { Session } from '@tower/plugin-breakglass-common/internal';
import type { ReactNode } from 'react';
import { breakglassApiRef } from '../api/BreakglassApi';
import { ActionButton } from '../display/ActionButton';
import { Inline } from '../display/layout';
import { formatDuration, secondsBetween } from '../display/time';
import { useCountdown } from '../display/useCountdown';
import { notDone } from '../sessions/ActionFailure';
import { EndButton } from '../sessions/EndButton';
import { podOf } from '../sessions/names';
import type { SessionActions } from '../sessions/useSessionAction';
import styles from './terminal.module.css';

export const shortSeconds = 120;

/** Draws a dialog with this button for its trigger. `onClosed` gives the terminal its focus back. */
export type BannerDialog = (props: {
  trigger: ButtonProps;
  onClosed(): void;
}) => ReactNode;

export function RecordedBanner({
  session,
  actions,
  askForMore,
  onSearch,
  onKeptOpen,
}: {
  session: Session;
  actions: SessionActions;
  askForMore: BannerDialog;
  onSearch(): void;
  onKeptOpen(): void;
}) {
  const api = useApi(breakglassApiRef);
  const { endsAt, extendsTo } = session;
  const extraMinutes =
    endsAt && extendsTo
      ? Math.round(secondsBetween(endsAt, extendsTo) / 60)
      : 0;
  return (
    <section className={styles.banner} aria-label="This session is recorded">
      <div className={styles.recorded}>
        <RiRecordCircleFill size={16} aria-hidden />
        <strong>This session is recorded</strong>
        <span>
          {podOf(session)}, {session.namespace}
        </span>
      </div>
      <Inline>
        {endsAt && <TimeLeft seconds={secondsBetween(session.now, endsAt)} />}
        <ButtonIcon
          variant="secondary"
          className={styles.bannerButton}
          aria-label="Search the terminal"
          icon={<RiSearchLine />}
          onPress={onSearch}
        />
        {session.actions.includes('extend') && (
          <ActionButton
            variant="secondary"
            className={styles.bannerButton}
            failed={notDone.extend}
            onAction={() => actions.run('extend', () => api.extend(session.id))}
          >
            <span>
              Extend
              {extraMinutes > 0 && (
                <span className={styles.whereRoomy}>
                  {' '}
                  by {extraMinutes} min
                </span>
              )}
            </span>
          </ActionButton>
        )}
        {askForMore({
          trigger: {
            className: styles.bannerButton,
            children: (
              <span className={styles.shortLabel}>
                <span className={styles.whereRoomy}>Ask for </span>more
              </span>
            ),
          },
          onClosed: onKeptOpen,
        })}
        {session.actions.includes('end') && (
          <EndButton
            session={session}
            actions={actions}
            onClosed={onKeptOpen}
            className={styles.bannerButton}
          />
        )}
      </Inline>
    </section>
  );
}

function TimeLeft({ seconds }: { seconds: number }) {
  const left = useCountdown(seconds);
  return (
    <span
      role="timer"
      className={styles.timeLeft}
      data-short={left <= shortSeconds}
    >
      {formatDuration(left)} left
    </span>
  );
}
