import type { Preview } from '@tower/plugin-breakglass-common/internal';
import { AccessFields } from './AccessFields';
import type { Choice, Draft } from './draft';
import { RunAsField } from './RunAsField';

interface DraftAccessProps {
  draft: Draft;
  choice: Choice;
  preview?: Preview;
  onChange(change: Partial<Draft>): void;
}

/** The fields of a draft's terms. */
export function DraftAccess({
  draft,
  choice: { environment, terms },
  preview,
  onChange,
}: DraftAccessProps) {
  return (
    <AccessFields
      terms={terms}
      egressProfiles={environment?.egressProfiles ?? []}
      forbiddenTerms={environment?.forbiddenTerms ?? []}
      onChange={next => onChange({ terms: next })}
      destinations={draft.destinations}
      onDestinationsChange={destinations => onChange({ destinations })}
      onRestartChange={restart => onChange({ keepsPod: !restart })}
      runAsField={
        <RunAsField
          text={draft.runAs}
          appUser={preview?.terms.runAs}
          onChange={runAs => onChange({ runAs, runAsOf: undefined })}
        />
      }
    />
  );
}
