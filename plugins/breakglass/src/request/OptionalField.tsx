import { TextField, type TextFieldProps } from '@backstage/ui';
import { useState } from 'react';

/** A term that is typed, and may be left empty. Its problem shows once the field is left, because half a value is no mistake. */
export function OptionalField({
  problem,
  ...field
}: TextFieldProps & { problem?: string }) {
  const [isTyping, setTyping] = useState(false);
  return (
    <TextField
      secondaryLabel="Optional"
      autoComplete="off"
      spellCheck="false"
      onFocusChange={setTyping}
      validate={() => problem}
      isInvalid={problem && !isTyping ? true : undefined}
      {...field}
    />
  );
}
