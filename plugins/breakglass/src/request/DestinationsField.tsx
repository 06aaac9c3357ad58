import { TextField } from '@backstage/ui';
import { mostDestinations } from '@tower/plugin-breakglass-common/internal';
import { useState } from 'react';
import { readDestinations } from './draft';

interface DestinationsFieldProps {
  text: string;
  onChange(text: string): void;
}

export function DestinationsField({ text, onChange }: DestinationsFieldProps) {
  // A host that is still being typed has no port yet, and is no mistake.
  const [isTyping, setTyping] = useState(false);
  const { problem } = readDestinations(text);
  return (
    <TextField
      label="Destinations"
      secondaryLabel="Optional"
      description={`Up to ${mostDestinations} of host:port. The shell reaches these and nothing else.`}
      placeholder="db:5432, cache.shop.svc:6379"
      autoComplete="off"
      spellCheck="false"
      inputMode="url"
      value={text}
      onChange={onChange}
      onFocusChange={setTyping}
      validate={() => problem}
      isInvalid={problem && !isTyping ? true : undefined}
    />
  );
}
