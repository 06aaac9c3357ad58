import {
  RiInformationLine,
  RiLockLine,
  RiLockUnlockFill,
} from '@remixicon/react';
import {
  describeTerms,
  isSensitive,
  type Terms,
} from '@tower/plugin-breakglass-common/internal';
import { Aside, Panel } from '../display/layout';
import { Pill } from '../display/Pill';
import styles from './sessions.module.css';

interface TermsProps {
  terms: Terms;
  notices: string[];
  /** For whoever can still change the terms. */
  withHints?: boolean;
}

export function TermsPanel({
  title = 'What this opens',
  ...props
}: TermsProps & { title?: string }) {
  return (
    <Panel
      title={title}
      badge={isSensitive(props.terms) && <Pill tone="warning">Sensitive</Pill>}
    >
      <TermsList {...props} />
    </Panel>
  );
}

/** What a session opens, in plain words. */
export function TermsList({ terms, notices, withHints }: TermsProps) {
  return (
    <>
      <ul className={styles.terms}>
        {describeTerms(terms).map(({ topic, opens, text, hint }) => (
          <li key={topic} data-opens={opens}>
            {opens ? (
              <RiLockUnlockFill size={16} aria-hidden />
            ) : (
              <RiLockLine size={16} aria-hidden />
            )}
            <span>
              <strong>{topic}.</strong> {text}
              {withHints && hint && ` ${hint}`}
            </span>
          </li>
        ))}
        {notices.map(notice => (
          <li key={notice} data-opens>
            <RiInformationLine size={16} aria-hidden />
            {notice}
          </li>
        ))}
      </ul>
      <Aside>
        Everything typed and shown is recorded, secrets included. So are
        programs and connections, on any node that can report them.
        {isSensitive(terms) && ' Fewer people may play a sensitive recording.'}
      </Aside>
    </>
  );
}
