import { z } from 'zod';
import { destinationsSchema } from './destinations';

export const modes = ['copy', 'live'] as const;
export type Mode = (typeof modes)[number];

export const sessionMinutes = [15, 30, 60] as const;
export const reasonLength = { min: 10, max: 2000 } as const;

/** Whether the shell has something of the app's to read, for which it needs the app's user. */
export function readsApp(
  terms: Pick<Terms, 'processAccess' | 'volumeAccess'>,
): boolean {
  return terms.processAccess || terms.volumeAccess;
}

/** Whether bytes may leave the pod by a way other than the recorded terminal. */
export function transfers(
  terms: Pick<Terms, 'downloads' | 'forwarding'>,
): boolean {
  return terms.downloads || terms.forwarding;
}

export function isSensitive(
  terms: Parameters<typeof readsApp>[0] & Parameters<typeof transfers>[0],
): boolean {
  return readsApp(terms) || transfers(terms);
}

/** The terms that a portal's configuration can forbid. */
export const forbiddableTerms = [
  'processControl',
  'downloads',
  'forwarding',
] as const;
export type ForbiddableTerm = (typeof forbiddableTerms)[number];

/** How a request came. Only `action` is the portal's own finding: the others are the client's word. */
export const vias = ['page', 'cli', 'api', 'action'] as const;
export type Via = (typeof vias)[number];

const dnsLabel = z
  .string()
  .max(63)
  .regex(/^[a-z0-9]([-a-z0-9]*[a-z0-9])?$/, 'must be a Kubernetes name');
const dnsSubdomain = z
  .string()
  .max(253)
  .regex(/^[a-z0-9]([-a-z0-9.]*[a-z0-9])?$/, 'must be a Kubernetes name');

/** Kubernetes takes no larger id. */
const largestId = 2 ** 31 - 1;

export const runAsPattern = '[1-9][0-9]{0,9}:[1-9][0-9]{0,9}';

export const runAsSchema = z
  .string()
  .regex(
    new RegExp(`^${runAsPattern}$`),
    'must be uid:gid, such as 1000:1000, and neither may be 0',
  )
  .refine(
    text => !text.split(':').some(id => Number(id) > largestId),
    `must have no id above ${largestId}`,
  );

/** What a session may do, with every default filled in. */
export const termsSchema = z.object({
  mode: z.enum(modes),
  hold: z
    .boolean()
    .describe(
      "Copy only, where it is on by default. The app's containers sleep",
    ),
  restart: z
    .boolean()
    .describe(
      'Live only, where it is on by default. The pod is replaced afterwards',
    ),
  processAccess: z
    .boolean()
    .describe("Read the app's processes, environment and files"),
  processControl: z
    .boolean()
    .describe(
      'With process access, also act as the app: signal it, use its Unix sockets, and write where it can',
    ),
  volumeAccess: z.boolean(),
  runAs: runAsSchema
    .optional()
    .describe(
      "The shell's `uid:gid`, with process or volume access. By default the app's, where that is known and is not root's",
    ),
  network: dnsLabel.describe(
    '`none`, `pod` (live) or an egress profile (copy)',
  ),
  destinations: destinationsSchema,
  downloads: z
    .boolean()
    .describe('Files that the shell can read may leave the pod'),
  forwarding: z
    .boolean()
    .describe(
      "The destinations may be opened from the requester's own machine. What passes is counted, not recorded",
    ),
  minutes: z.literal(sessionMinutes),
});
export type Terms = z.infer<typeof termsSchema>;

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
  )
  .meta({ minLength: reasonLength.min, maxLength: reasonLength.max });

export const noteSchema = textSchema.trim().max(2000);

export const requiredNote = (message: string) =>
  noteSchema
    .refine(value => visibleLength(value) > 0, message)
    .meta({ minLength: 1 });

export const incidentUrlSchema = textSchema
  .max(2000)
  .pipe(z.url({ protocol: /^https?$/, error: 'must be an http or https link' }))
  .meta({ format: 'uri' });

/** Its default is only described here, because `termsOf` fills it in. */
function optionalTerm<Name extends keyof Terms>(name: Name) {
  return z
    .optional(termsSchema.shape[name])
    .meta({ default: termsOf({})[name] });
}

const choices = z.strictObject({
  entityRef: entityRefSchema,
  cluster: textSchema.min(1).max(253),
  namespace: dnsLabel,
  pod: dnsSubdomain,
  container: dnsLabel
    .optional()
    .describe(
      "A container, an init container or a native sidecar. By default the pod's default container, and never a service mesh's proxy. For a held copy with process access, the container that crashes.",
    ),
  mode: optionalTerm('mode'),
  hold: termsSchema.shape.hold.optional(),
  restart: termsSchema.shape.restart.optional(),
  processAccess: optionalTerm('processAccess'),
  processControl: optionalTerm('processControl'),
  volumeAccess: optionalTerm('volumeAccess'),
  runAs: termsSchema.shape.runAs,
  network: optionalTerm('network'),
  destinations: optionalTerm('destinations'),
  downloads: optionalTerm('downloads'),
  forwarding: optionalTerm('forwarding'),
  minutes: optionalTerm('minutes'),
});

function fitTogether(
  request: z.infer<typeof choices>,
  context: z.RefinementCtx,
): void {
  const refuse = (field: string, message: string) =>
    context.addIssue({ code: 'custom', path: [field], message });
  const terms = termsOf(request);
  const { mode, network } = terms;
  if (request.runAs && !readsApp(terms))
    refuse('runAs', 'needs processAccess or volumeAccess too');
  if (request.processControl && !request.processAccess)
    refuse('processControl', 'needs processAccess too');
  if (request.forwarding && terms.destinations.length === 0)
    refuse('forwarding', 'needs destinations too');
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
export const previewRequestSchema = choices.superRefine(fitTogether);
export type PreviewRequest = z.infer<typeof previewRequestSchema>;

/** The body of `POST /sessions`. */
export const sessionRequestSchema = choices
  .extend({
    reason: reasonSchema,
    incidentUrl: incidentUrlSchema.optional(),
    breakGlass: z
      .boolean()
      .optional()
      .describe(
        'For admins, and for owners in `glassGroups`. It sounds the alarm and skips approval',
      ),
    replaces: z
      .uuid()
      .optional()
      .describe(
        "The requester's own running session in this namespace, which goes on until this one has its shell",
      ),
    expectedTier: z
      .enum(['ground', 'flight'])
      .optional()
      .describe(
        'The tier that the requester was shown. If it is now the other, the request is refused with `target-changed`. A broken glass ignores it',
      ),
    via: z
      .enum(vias)
      .exclude(['action'])
      .optional()
      .meta({ default: 'api' })
      .describe('Which client asks. The approver is told'),
  })
  .superRefine(fitTogether);
export type SessionRequest = z.infer<typeof sessionRequestSchema>;

/** The body of `POST /sessions/:id/start`, in a portal that allows so many columns or rows. */
export function startRequestSchema(maxSide: number) {
  const side = z.int().min(1).max(maxSide);
  return z.strictObject({ cols: side.default(80), rows: side.default(24) });
}

/** The query of `GET /sessions/:id/logs`. */
export const logsQuerySchema = z.strictObject({
  previous: z
    .stringbool()
    .optional()
    .describe("The log from before the container's last restart"),
  pod: z
    .enum(['original', 'copy'])
    .optional()
    .describe(
      "By default the original's. For a copy in which the app runs, the copy's, unless `previous` is given",
    ),
});
export type LogsQuery = z.infer<typeof logsQuerySchema>;

/** The body of `POST /sessions/:id/end`. */
export const endRequestSchema = z.strictObject({
  restart: z.boolean().optional().describe('False leaves a live pod as it is'),
});
export type EndRequest = z.infer<typeof endRequestSchema>;

/** Fills in the defaults, which ask for the least. */
export function termsOf(request: Partial<Terms>): Terms {
  const {
    mode = 'copy',
    processAccess = false,
    volumeAccess = false,
    runAs,
  } = request;
  return {
    mode,
    hold: mode === 'copy' && (request.hold ?? true),
    restart: mode === 'live' && (request.restart ?? true),
    processAccess,
    processControl: processAccess && (request.processControl ?? false),
    volumeAccess,
    ...(runAs && readsApp({ processAccess, volumeAccess }) && { runAs }),
    network: request.network ?? 'none',
    destinations: [...new Set(request.destinations)],
    downloads: request.downloads ?? false,
    forwarding: request.forwarding ?? false,
    minutes: request.minutes ?? 15,
  };
}
