const fieldLabels: Partial<Record<string, string>> = {
  target: 'The name',
  reason: 'The reason',
  note: 'The note',
  incidentUrl: 'The incident link',
  entityRef: 'The component',
  q: 'The search',
  cursor: 'The page',
};

/** The API words a problem for programs, as `field: problem; field: problem.` */
export function withoutFieldNames(message: string): string {
  return message.replace(
    /(^|; )([\w.]+): (\w+)/g,
    (_, separator: string, field: string, word: string) => {
      const lacksSubject = /^(must|is|can|applies)$/.test(word);
      const opening = lacksSubject
        ? `${fieldLabels[field] ?? 'That'} ${word}`
        : word[0].toLocaleUpperCase('en-US') + word.slice(1);
      return (separator && '. ') + opening;
    },
  );
}
