import { z } from 'zod';

export const modes = ['copy', 'live'] as const;
export type Mode = (typeof modes)[number];

export const sessionMinutes = [15, 30, 60] as const;
export const reasonLength = { min: 10, max: 2000 } as const;

/** What a session may do, with every default filled in. */
export interface Terms {
  mode: Mode;
  /** Copy only: the app's containers sleep. */
  hold: boolean;
  /** Live only: the pod is replaced afterwards. */
  restart: boolean;
  processAccess: boolean;
  volumeAccess: boolean;
  /** `none`; `pod` for a live session; an egress profile's name for a copy. */
  network: string;
  minutes: (typeof sessionMinutes)[number];
}

export function isSensitive(
  terms: Pick<Terms, 'processAccess' | 'volumeAccess'>,
): boolean {
  return terms.processAccess || terms.volumeAccess;
}

const dnsLabel = z
  .string()
  .max(63)
  .regex(/^[a-z0-9]([-a-z0-9]*[a-z0-9])?$/, 'must be a Kubernetes name');
const dnsSubdomain = z
  .string()
  .max(253)
  .regex(/^[a-z0-9]([-a-z0-9.]*[a-z0-9])?$/, 'must be a Kubernetes name');

/** PostgreSQL cannot store a NUL, and UTF-8 cannot hold half a surrogate pair. */
export const textSchema = z
  .string()
  .refine(
    value => !value.includes('\0') && !/\p{Surrogate}/u.test(value),
    'must be valid text, with no NUL character',
  );

export const entityRefSchema = z
  .string()
  .max(200)
  .regex(
    /^([\w.-]+:)?([\w.-]+\/)?[\w.-]+$/,
    'must be an entity reference, such as component:default/shop',
  );

/** How many characters a reader sees. Padding adds none: a run of blanks counts once, and marks need a letter. */
export function visibleLength(text: string): number {
  const seen = text
    .replace(/[\s\u2800]/gu, ' ')
    .replace(/[\p{C}\p{Default_Ignorable_Code_Point}]/gu, '')
    .replace(/(^| )[ \p{M}]+/gu, '$1')
    .replace(/(\p{M}{2})\p{M}+/gu, '$1')
    .trim();
  return [...seen].length;
}

export const reasonSchema = textSchema
  .trim()
  .refine(
    value =>
      [...value].length <= reasonLength.max &&
      visibleLength(value) >= reasonLength.min,
    `must be ${reasonLength.min} to ${reasonLength.max} characters`,
  );

export const noteSchema = textSchema.trim().max(2000);

export const requiredNote = (message: string) =>
  noteSchema.refine(value => visibleLength(value) > 0, message);

export const incidentUrlSchema = textSchema
  .max(2000)
  .pipe(
    z.url({ protocol: /^https?$/, error: 'must be an http or https link' }),
  );

const choices = z.strictObject({
  entityRef: entityRefSchema,
  cluster: textSchema.min(1).max(253),
  namespace: dnsLabel,
  pod: dnsSubdomain,
  container: dnsLabel.optional(),
  mode: z.enum(modes).optional(),
  hold: z.boolean().optional(),
  restart: z.boolean().optional(),
  processAccess: z.boolean().optional(),
  volumeAccess: z.boolean().optional(),
  network: dnsLabel.optional(),
  minutes: z.literal(sessionMinutes).optional(),
});

function fitsMode(
  request: z.infer<typeof choices>,
  context: z.RefinementCtx,
): void {
  const refuse = (field: string, message: string) =>
    context.addIssue({ code: 'custom', path: [field], message });
  const { mode, network } = termsOf(request);
  if (mode === 'live') {
    if (request.hold) refuse('hold', 'applies only to a copy');
    if (network !== 'none' && network !== 'pod')
      refuse('network', 'must be none or pod for a live session');
  } else {
    if (request.restart) refuse('restart', 'applies only to a live session');
    if (network === 'pod')
      refuse('network', 'must be none or an egress profile for a copy');
  }
}

/** The body of `POST /preview`. */
export const previewRequestSchema = choices.superRefine(fitsMode);
export type PreviewRequest = z.infer<typeof previewRequestSchema>;

/** The body of `POST /sessions`. */
export const sessionRequestSchema = choices
  .extend({
    reason: reasonSchema,
    incidentUrl: incidentUrlSchema.optional(),
    breakGlass: z.boolean().optional(),
  })
  .superRefine(fitsMode);
export type SessionRequest = z.infer<typeof sessionRequestSchema>;

/** The body of `POST /sessions/:id/end`. */
export const endRequestSchema = z.strictObject({
  /** False leaves a live pod as it is. */
  restart: z.boolean().optional(),
});
export type EndRequest = z.infer<typeof endRequestSchema>;

/** Fills in the defaults, which ask for the least. */
export function termsOf(request: Partial<Terms>): Terms {
  const mode = request.mode ?? 'copy';
  return {
    mode,
    hold: mode === 'copy' && (request.hold ?? true),
    restart: mode === 'live' && (request.restart ?? true),
    processAccess: request.processAccess ?? false,
    volumeAccess: request.volumeAccess ?? false,
    network: request.network ?? 'none',
    minutes: request.minutes ?? 15,
  };
}
