import { TextField } from '@backstage/ui';
import { useState } from 'react';
import { readRunAs } from './draft';

interface RunAsFieldProps {
  text: string;
  /** What it would be if left empty, where that is known. */
  appUser?: string;
  onChange(text: string): void;
}

export function RunAsField({ text, appUser, onChange }: RunAsFieldProps) {
  const [isTyping, setTyping] = useState(false);
  const { problem } = readRunAs(text);
  return (
    <TextField
      label="Run as"
      secondaryLabel="Optional"
      description="Left empty, the shell takes the app's own user and group wherever they can be learned."
      placeholder={appUser ?? 'uid:gid'}
      autoComplete="off"
      spellCheck="false"
      value={text}
      onChange={onChange}
      onFocusChange={setTyping}
      validate={() => problem}
      isInvalid={problem && !isTyping ? true : undefined}
    />
  );
}
