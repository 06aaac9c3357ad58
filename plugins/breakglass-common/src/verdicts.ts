import { z } from 'zod';

export const onCallRoles = ['responder', 'glass'] as const;

/** What one of the portal's request hooks said of a request. */
export const verdictSchema = z.object({
  hook: z.string(),
  outcome: z
    .enum(['allow', 'require-approval', 'refuse', 'failed'])
    .describe("Only an admin's glass gets past `refuse` or `failed`"),
  message: z.string().optional(),
  onCall: z
    .array(z.enum(onCallRoles))
    .optional()
    .describe('What the requester counted as, by being on call'),
});
export type Verdict = z.infer<typeof verdictSchema>;

const outcomeText: Partial<Record<string, string>> = {
  allow: 'allowed it',
  'require-approval': 'required approval',
  refuse: 'refused it, and was overruled by the glass',
  failed: 'failed, and was overruled by the glass',
};

const roleText: Partial<Record<string, string>> = {
  responder: 'as a responder',
  glass: 'with the right to break the glass',
};

/** It takes a manifest's verdict too, whose words a later release may add to. */
export function describeVerdict({
  hook,
  outcome,
  message,
  onCall = [],
}: Pick<Verdict, 'hook' | 'message'> & {
  outcome: string;
  onCall?: string[];
}): string {
  const roles = onCall.map(role => roleText[role] ?? role).join(' and ');
  return [
    `${hook} ${outcomeText[outcome] ?? outcome}.`,
    roles && `It said that the requester is on call, ${roles}.`,
    message,
  ]
    .filter(Boolean)
    .join(' ');
}
