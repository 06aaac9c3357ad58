import { Checkbox, Flex, Radio, RadioGroup } from '@backstage/ui';
import {
  sessionMinutes,
  type EgressProfile,
  type Mode,
  type Terms,
} from '@tower/plugin-breakglass-common/internal';
import { Panel } from '../display/layout';
import { withMode } from './draft';
import styles from './request.module.css';
import { Tiles } from './Tiles';

interface AccessFieldsProps {
  terms: Terms;
  egressProfiles: EgressProfile[];
  onChange(terms: Terms): void;
  onRestartChange(restart: boolean): void;
}

export function AccessFields({
  terms,
  egressProfiles,
  onChange,
  onRestartChange,
}: AccessFieldsProps) {
  const option = (
    field: 'hold' | 'volumeAccess' | 'processAccess',
    label: string,
  ) => (
    <Checkbox
      isSelected={terms[field]}
      onChange={on => onChange({ ...terms, [field]: on })}
    >
      {label}
    </Checkbox>
  );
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
          option(
            'hold',
            'Hold the app: its containers sleep instead of running',
          )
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
          "Process access: see the app's processes and environment (sensitive)",
        )}
      </Flex>
      <RadioGroup
        label="Network"
        description={
          networks.length === 0
            ? 'No egress profile is set up for copies here. A live session can use the network.'
            : undefined
        }
        value={terms.network}
        onChange={network => onChange({ ...terms, network })}
      >
        <Radio value="none" className={styles.option}>
          None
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
