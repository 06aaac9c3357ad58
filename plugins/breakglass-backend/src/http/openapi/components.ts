import * as common from '@tower/plugin-breakglass-common/internal';
import { pinnedProviderSchema } from '@tower/plugin-breakglass-node/internal';
import { z } from 'zod';

/** The schemas that have a name in openapi.yaml. Generated clients use these names, so none may change. */
export const components = {
  Time: common.timeSchema,
  State: common.sessionStateSchema,
  Failure: common.failureSchema,
  ErrorBody: z.object({ error: common.failureSchema }),
  ApprovalLevel: common.approvalLevelSchema,
  Action: common.sessionActionSchema,
  Terms: common.termsSchema,
  TierDecision: common.tierDecisionSchema,
  Targets: common.targetsSchema,
  Environment: common.targetEnvironmentSchema,
  Pod: common.targetPodSchema,
  Choices: common.previewRequestSchema,
  Preview: common.previewSchema,
  Survey: common.surveySchema,
  SessionRequest: common.sessionRequestSchema,
  Session: common.sessionSchema,
  SessionPage: common.sessionPageSchema,
  Token: common.tokenSchema,
  AttestRequest: common.attestSchema,
  Approval: common.approvalSchema,
  Decision: common.decisionSchema,
  Review: common.reviewSchema,
  StartRequest: common
    .startRequestSchema(common.maxTerminalSide)
    .describe(
      "The portal's `limits.terminalSize` may be lower than the maximum here",
    ),
  EndRequest: common.endRequestSchema,
  RunRequest: common.runRequestSchema,
  RunResult: common.runResultSchema,
  Ticket: common.ticketSchema,
  Event: common.sessionEventSchema,
  EventPage: common.sessionEventPageSchema,
  SignedManifest: common.signedManifestSchema,
  Line: common.commandSchema,
  Commands: common.commandsSchema,
  ActivityEvent: common.activityEventSchema,
  ActivityPage: common.activityPageSchema,
  ActivitySummary: common.activitySummarySchema,
  QuarantineRequest: common.quarantineSchema,
  SearchRequest: common.searchQuerySchema,
  SearchPage: common.searchPageSchema,
  Trust: common.trustSchema.extend({
    provider: pinnedProviderSchema
      .optional()
      .describe(
        "The identity provider's settings and present keys, if there is one and it answers",
      ),
  }),
  AuditPage: common.auditPageSchema,
  Counts: common.countsSchema,
  ReportedSession: common.reportedSessionSchema,
  Attention: common.attentionSchema,
  Report: common.reportSchema,
  LockRequest: common.lockRequestSchema,
  Lock: common.lockSchema,
  LockList: common.lockListSchema,
};

export type ComponentName = keyof typeof components;
