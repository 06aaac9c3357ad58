import { z } from 'zod';

export const manifestFormat = 'tower-breakglass/manifest';

export const sha256Schema = z.string().regex(/^[0-9a-f]{64}$/);
const time = z.iso.datetime();
const count = z.int().min(0);

/** A run of whole lines of the cast. A player can fetch, check and show one without the rest. */
const segmentSchema = z.object({
  offset: count,
  bytes: z.int().min(1),
  sha256: sha256Schema,
  /** The time of its first event, and the terminal's size just before that. */
  seconds: z.number().min(0),
  cols: z.int().min(1),
  rows: z.int().min(1),
  /** How many of its lines are activity. Absent if none. */
  events: count.optional(),
});
export type Segment = z.infer<typeof segmentSchema>;

const recordingSchema = z
  .object({
    sha256: sha256Schema,
    bytes: count,
    /** The time of the last event. */
    seconds: z.number().min(0),
    bucket: z.string(),
    key: z.string(),
    versionId: z.string(),
    segments: z.array(segmentSchema).min(1),
  })
  .refine(
    ({ bytes, segments }) =>
      segments.reduce(
        (end, segment) => (segment.offset === end ? end + segment.bytes : NaN),
        0,
      ) === bytes,
    'the segments must cover the file, in order',
  );

/** One attempt to download a file. The rest of a file that broke off is another. */
const downloadSchema = z.object({
  path: z.string(),
  /** Where the path's links led, if that is elsewhere. */
  resolved: z.string().optional(),
  size: count,
  offset: count,
  /** How much left the pod. Absent if the pod was lost meanwhile, so that all of it may have. */
  bytes: count.optional(),
  /** Of the file from its start to the last byte that left. */
  sha256: sha256Schema.optional(),
  complete: z.boolean(),
});
export type Download = z.infer<typeof downloadSchema>;

/** Words that later versions may add to, such as `mode`, are plain strings, and unknown fields are passed over. */
export const manifestSchema = z.object({
  format: z.literal(manifestFormat),
  version: z.literal(1, 'is newer than this reader, or not a version'),
  sessionId: z.uuid(),
  requester: z.string(),
  reason: z.string(),
  incidentUrl: z.string().optional(),
  /** How the request came. Absent for one that 0.1.0 took. */
  via: z.string().optional(),
  /** The sessions before and after it, where one was asked for from the other. */
  replaces: z.string().optional(),
  replacedBy: z.string().optional(),
  /** Of the portal's request hooks, if it has any. */
  verdicts: z
    .array(
      z.object({
        hook: z.string(),
        outcome: z.string(),
        message: z.string().optional(),
        onCall: z.array(z.string()).optional(),
      }),
    )
    .optional(),
  target: z.object({
    entityRef: z.string(),
    cluster: z.string(),
    namespace: z.string(),
    environment: z.string(),
    pod: z.string(),
    podUid: z.string(),
    /** Present if that pod was gone by the start, and `pod` took its place. */
    askedPod: z.string().optional(),
    askedPodUid: z.string().optional(),
    /** Of the pod that was asked for, as a statement has them. */
    workload: z.string().optional(),
    revision: z.string().optional(),
    container: z.string(),
    image: z.string(),
    /** As `uid:gid`, where a probe learned it. */
    foundUser: z.string().optional(),
    tier: z.string(),
    tierReason: z.string(),
    tierEnforcedBy: z.string(),
  }),
  terms: z.object({
    mode: z.string(),
    hold: z.boolean(),
    restart: z.boolean(),
    processAccess: z.boolean(),
    processControl: z.boolean().optional(),
    volumeAccess: z.boolean(),
    runAs: z.string().optional(),
    network: z.string(),
    destinations: z.array(z.string()).optional(),
    downloads: z.boolean().optional(),
    forwarding: z.boolean().optional(),
    minutes: count,
  }),
  /** Absent where no second person was needed. */
  approval: z
    .object({
      level: z.string(),
      glassBroken: z.boolean(),
      approver: z.string().optional(),
      note: z.string().optional(),
      proofs: z.array(z.unknown()).optional(),
    })
    .optional(),
  times: z.object({
    requested: time,
    approved: time.optional(),
    started: time,
    ended: time,
  }),
  end: z.object({
    reason: z.string(),
    detail: z.string().optional(),
    exitCode: z.int().optional(),
  }),
  /** Absent from a manifest of 0.1.0, which recorded none. */
  activity: z
    .object({
      recorded: z.boolean(),
      whyNot: z.string().optional(),
      events: count,
    })
    .optional(),
  /** Present with the term, in the order in which they began. */
  downloads: z.array(downloadSchema).optional(),
  recording: recordingSchema,
});
export type Manifest = z.infer<typeof manifestSchema>;

/** In 0.1.0 process access included process control, and the other later terms did not exist. */
export function termsInManifest({ terms }: Manifest) {
  const {
    processControl = terms.processAccess,
    destinations = [],
    downloads = false,
    forwarding = false,
  } = terms;
  return { ...terms, processControl, destinations, downloads, forwarding };
}
