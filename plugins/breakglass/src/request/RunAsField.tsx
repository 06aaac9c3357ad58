import { readRunAs } from './draft';
import { OptionalField } from './OptionalField';

interface RunAsFieldProps {
  text: string;
  /** What it would be if left empty, where that is known. */
  appUser?: string;
  onChange(text: string): void;
}

export function RunAsField({ text, appUser, onChange }: RunAsFieldProps) {
  return (
    <OptionalField
      label="Run as"
      description="Left empty, the shell takes the app's own user and group wherever they can be learned."
      placeholder={appUser ?? 'uid:gid'}
      value={text}
      onChange={onChange}
      problem={readRunAs(text).problem}
    />
  );
}
