import { Checkbox, Flex, Radio, RadioGroup } from '@backstage/ui';
import {
  readsApp,
  sessionMinutes,
  termsOf,
  type EgressProfile,
  type ForbiddableTerm,
  type Mode,
  type Terms,
} from '@tower/plugin-breakglass-common/internal';
import type { ReactNode } from 'react';
import { Panel } from '../display/layout';
import { DestinationsField } from './DestinationsField';
import { withMode } from './draft';
import styles from './request.module.css';
import { Tiles } from './Tiles';

interface AccessFieldsProps {
  terms: Terms;
  egressProfiles: EgressProfile[];
  forbiddenTerms: ForbiddableTerm[];
  onChange(terms: Terms): void;
  onRestartChange(restart: boolean): void;
  /** As typed. */
  destinations: string;
  onDestinationsChange(text: string): void;
  /** Shown with process or volume access. */
  runAsField: ReactNode;
}

export function AccessFields({
  terms,
  egressProfiles,
  forbiddenTerms,
  onChange,
  onRestartChange,
  destinations,
  onDestinationsChange,
  runAsField,
}: AccessFieldsProps) {
  function option(
    field: 'hold' | 'volumeAccess' | 'processAccess' | ForbiddableTerm,
    label: string,
    lack?: string,
  ) {
    const whyOff = forbiddenTerms.some(term => term === field)
      ? 'This portal does not allow it here.'
      : lack;
    return (
      <Checkbox
        isSelected={terms[field]}
        isDisabled={whyOff !== undefined}
        onChange={on => onChange(termsOf({ ...terms, [field]: on }))}
      >
        {whyOff ? `${label}. ${whyOff}` : label}
      </Checkbox>
    );
  }
  const networks =
    terms.mode === 'live'
      ? [{ name: 'pod', label: "The pod's network" }]
      : egressProfiles.map(({ name, description }) => ({
          name,
          label: description ? `${name}: ${description}` : name,
        }));

  return (
    <Panel title="With what access?">
      <Tiles<Mode>
        label="Mode"
        value={terms.mode}
        onChange={mode => onChange(withMode(terms, mode))}
        tiles={[
          {
            value: 'copy',
            title: 'Copy',
            detail: 'A new pod made from this one. It gets no traffic.',
          },
          {
            value: 'live',
            title: 'Live',
            detail: 'A debug container in the running pod.',
          },
        ]}
      />
      <Flex direction="column" gap="3">
        {terms.mode === 'copy' ? (
          option('hold', 'Hold the app: it does not run in the copy')
        ) : (
          <Checkbox isSelected={terms.restart} onChange={onRestartChange}>
            Restart the pod afterwards
          </Checkbox>
        )}
        {option(
          'volumeAccess',
          "Volume access: read the app's volumes and Secrets (sensitive)",
        )}
        {option(
          'processAccess',
          "Process access: read the app's processes, environment and files (sensitive)",
        )}
        {terms.processAccess &&
          option(
            'processControl',
            'Process control: signal the app, or change its files (not read-only)',
          )}
        {option(
          'downloads',
          'Downloads: take files that the shell can read (sensitive)',
        )}
      </Flex>
      {readsApp(terms) && runAsField}
      <DestinationsField text={destinations} onChange={onDestinationsChange} />
      {option(
        'forwarding',
        'Forwarding: open the destinations from your own machine (sensitive)',
        terms.destinations.length > 0 ? undefined : 'Name a destination first.',
      )}
      <RadioGroup
        label="Network"
        description={describeChoice(terms, networks.length > 0)}
        value={terms.network}
        onChange={network => onChange({ ...terms, network })}
      >
        <Radio value="none" className={styles.option}>
          {terms.destinations.length > 0 ? 'Only the destinations' : 'None'}
        </Radio>
        {networks.map(({ name, label }) => (
          <Radio className={styles.option} key={name} value={name}>
            {label}
          </Radio>
        ))}
      </RadioGroup>
      <RadioGroup
        label="Length"
        orientation="horizontal"
        value={String(terms.minutes)}
        onChange={minutes =>
          onChange({ ...terms, minutes: Number(minutes) as Terms['minutes'] })
        }
      >
        {sessionMinutes.map(minutes => (
          <Radio
            className={styles.option}
            key={minutes}
            value={String(minutes)}
          >
            {minutes} min
          </Radio>
        ))}
      </RadioGroup>
    </Panel>
  );
}

function describeChoice({ destinations }: Terms, hasChoice: boolean) {
  if (destinations.length > 0)
    return hasChoice
      ? 'Whichever you choose, the shell reaches only the destinations.'
      : undefined;
  return hasChoice
    ? undefined
    : 'No egress profile is set up for copies here. Name destinations, or ask for a live session.';
}
