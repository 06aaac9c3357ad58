// The names of evidence files. The bucket, a session's archive and a quarter's export all use them.

export const recordingFile = 'recording.cast';
export const manifestFile = 'manifest.json';

/** These two are stored before a session starts. They are only in the bucket, and nothing signs them. */
export const headerFile = 'header.json';
export const keyFile = 'journal.key';

/** The Sigstore bundle that lies beside a signed file. */
export const bundleFile = (file: string) => `${file}.sigstore.json`;

export const sessionFile = (sessionId: string, file: string) =>
  `sessions/${sessionId}/${file}`;

/** Padded, so that names sort as their numbers do. */
const padded = (seq: number) => String(seq).padStart(12, '0');

export const auditEventsFile = (firstSeq: number, lastSeq: number) =>
  `audit/events/${padded(firstSeq)}-${padded(lastSeq)}.jsonl`;

export const auditHeadFile = (seq: number) => `audit/heads/${padded(seq)}.json`;
