import { TextAreaField, type TextAreaFieldProps } from '@backstage/ui';
import { visibleLength } from '@tower/plugin-breakglass-common/internal';

/** The most that the API takes for a note. */
const noteLength = 2000;

export function isBlank(note: string): boolean {
  return visibleLength(note) === 0;
}

export function NoteField({
  ifBlank,
  ...field
}: TextAreaFieldProps & {
  /** What to say of a note in which a reader would see nothing, where one is needed. */
  ifBlank?: string;
}) {
  return (
    <TextAreaField
      rows={2}
      maxLength={noteLength}
      validate={text => (isBlank(text) ? ifBlank : undefined)}
      {...field}
    />
  );
}
