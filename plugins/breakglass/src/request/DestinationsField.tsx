import { mostDestinations } from '@tower/plugin-breakglass-common/internal';
import { readDestinations } from './draft';
import { OptionalField } from './OptionalField';

interface DestinationsFieldProps {
  text: string;
  onChange(text: string): void;
}

export function DestinationsField({ text, onChange }: DestinationsFieldProps) {
  return (
    <OptionalField
      label="Destinations"
      description={`Up to ${mostDestinations} of host:port. The shell reaches these and nothing else.`}
      placeholder="db:5432, cache.shop.svc:6379"
      inputMode="url"
      value={text}
      onChange={onChange}
      problem={readDestinations(text).problem}
    />
  );
}
