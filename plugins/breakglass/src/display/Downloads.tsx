import { RiDownloadLine } from '@remixicon/react';
import type { ReactNode } from 'react';
import { ActionButton } from './ActionButton';
import { Inline } from './layout';

export interface Download {
  label: string;
  name: string;
  load(): Promise<Blob>;
}

/** Buttons that save files. A plain link would not carry the user's token. */
export function Downloads({
  files,
  children,
}: {
  files: Download[];
  /** Further buttons for the same row. */
  children?: ReactNode;
}) {
  return (
    <Inline>
      {files.map(({ label, name, load }) => (
        <ActionButton
          key={name}
          variant="secondary"
          aria-label={`Download: ${label}`}
          iconStart={<RiDownloadLine />}
          failed={`${name} was not saved`}
          onAction={async () => save(await load(), name)}
        >
          {label}
        </ActionButton>
      ))}
      {children}
    </Inline>
  );
}

export function save(file: Blob, name: string): void {
  const link = document.createElement('a');
  link.href = URL.createObjectURL(file);
  link.download = name;
  link.click();
  // Safari reads the address some time after the click.
  setTimeout(() => URL.revokeObjectURL(link.href), 60_000);
}
