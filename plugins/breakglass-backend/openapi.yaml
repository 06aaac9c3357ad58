openapi: 3.1.0
info:
  title: Break-glass
  version: '1'
  description: The terminal's WebSocket is described in docs/reference/api.md.
  license: { name: Apache-2.0, identifier: Apache-2.0 }
servers:
  - url: /api/breakglass
security:
  - backstageUser: []
paths:
  /targets:
    get:
      operationId: listTargets
      summary: A component's environments, with their tiers and pods
      parameters:
        - {
            name: entityRef,
            in: query,
            required: true,
            schema: { type: string },
          }
      responses:
        '200':
          description: The environments in every cluster that answered
          content:
            {
              application/json:
                { schema: { $ref: '#/components/schemas/Targets' } },
            }
        default: { $ref: '#/components/responses/Failure' }
  /preview:
    post:
      operationId: previewSession
      summary: What a request with these choices would get
      requestBody:
        required: true
        content:
          application/json:
            schema:
              {
                $ref: '#/components/schemas/Choices',
                unevaluatedProperties: false,
              }
      responses:
        '200':
          description: Nothing is stored
          content:
            {
              application/json:
                { schema: { $ref: '#/components/schemas/Preview' } },
            }
        default: { $ref: '#/components/responses/Failure' }
  /sessions:
    post:
      operationId: requestSession
      summary: Ask for a session
      requestBody:
        required: true
        content:
          {
            application/json:
              { schema: { $ref: '#/components/schemas/SessionRequest' } },
          }
      responses:
        '201': { $ref: '#/components/responses/Session' }
        default: { $ref: '#/components/responses/Failure' }
    get:
      operationId: listSessions
      summary: The sessions that the caller may see, newest first
      parameters:
        - { name: entityRef, in: query, schema: { type: string } }
        - { name: requester, in: query, schema: { type: string } }
        - name: state
          in: query
          explode: false
          schema: { type: array, items: { $ref: '#/components/schemas/State' } }
        - { name: tier, in: query, schema: { enum: [ground, flight] } }
        - { name: glassBroken, in: query, schema: { type: boolean } }
        - { name: reviewDue, in: query, schema: { type: boolean } }
        - {
            name: can,
            in: query,
            schema: { $ref: '#/components/schemas/Action' },
          }
        - {
            name: limit,
            in: query,
            schema: { type: integer, minimum: 1, default: 50 },
          }
        - { name: cursor, in: query, schema: { type: string } }
      responses:
        '200':
          description: A page may be short and still have a next one
          content:
            application/json:
              schema:
                type: object
                required: [items]
                properties:
                  items:
                    {
                      type: array,
                      items: { $ref: '#/components/schemas/Session' },
                    }
                  nextCursor: { type: string }
        default: { $ref: '#/components/responses/Failure' }
  /sessions/{id}:
    parameters: [{ $ref: '#/components/parameters/id' }]
    get:
      operationId: getSession
      summary: One session
      responses:
        '200': { $ref: '#/components/responses/Session' }
        default: { $ref: '#/components/responses/Failure' }
  /sessions/{id}/attest:
    parameters: [{ $ref: '#/components/parameters/id' }]
    post:
      operationId: attestSession
      summary: Hand in the requester's sign-in, which ends `unproved`
      requestBody:
        content:
          application/json:
            schema:
              type: object
              additionalProperties: false
              properties: { token: { $ref: '#/components/schemas/Token' } }
      responses:
        '200': { $ref: '#/components/responses/Session' }
        default: { $ref: '#/components/responses/Failure' }
  /sessions/{id}/approve:
    parameters: [{ $ref: '#/components/parameters/id' }]
    post:
      operationId: approveSession
      summary: Approve another person's request
      requestBody:
        content:
          {
            application/json:
              { schema: { $ref: '#/components/schemas/Approval' } },
          }
      responses:
        '200': { $ref: '#/components/responses/Session' }
        default: { $ref: '#/components/responses/Failure' }
  /sessions/{id}/deny:
    parameters: [{ $ref: '#/components/parameters/id' }]
    post:
      operationId: denySession
      summary: Deny another person's request
      requestBody:
        content:
          {
            application/json:
              { schema: { $ref: '#/components/schemas/Decision' } },
          }
      responses:
        '200': { $ref: '#/components/responses/Session' }
        default: { $ref: '#/components/responses/Failure' }
  /sessions/{id}/review:
    parameters: [{ $ref: '#/components/parameters/id' }]
    post:
      operationId: reviewSession
      summary: Record a verdict on a broken glass, after playing its recording
      requestBody:
        required: true
        content:
          {
            application/json:
              { schema: { $ref: '#/components/schemas/Review' } },
          }
      responses:
        '200': { $ref: '#/components/responses/Session' }
        default: { $ref: '#/components/responses/Failure' }
  /sessions/{id}/events:
    parameters: [{ $ref: '#/components/parameters/id' }]
    get:
      operationId: listSessionEvents
      summary: A session's audit events, oldest first
      parameters:
        - {
            name: limit,
            in: query,
            schema: { type: integer, minimum: 1, default: 50 },
          }
        - { name: cursor, in: query, schema: { type: string } }
      responses:
        '200':
          description: A page of events
          content:
            application/json:
              schema:
                type: object
                required: [items]
                properties:
                  items:
                    {
                      type: array,
                      items: { $ref: '#/components/schemas/Event' },
                    }
                  nextCursor: { type: string }
        default: { $ref: '#/components/responses/Failure' }
  /sessions/{id}/cancel:
    parameters: [{ $ref: '#/components/parameters/id' }]
    post:
      operationId: cancelSession
      summary: Withdraw a session that has not started
      responses:
        '200': { $ref: '#/components/responses/Session' }
        default: { $ref: '#/components/responses/Failure' }
  /sessions/{id}/start:
    parameters: [{ $ref: '#/components/parameters/id' }]
    post:
      operationId: startSession
      summary: Start an approved session. It answers once the recording's header is stored
      requestBody:
        content:
          application/json:
            schema:
              type: object
              additionalProperties: false
              properties:
                cols: { type: integer, minimum: 1, default: 80 }
                rows: { type: integer, minimum: 1, default: 24 }
      responses:
        '200': { $ref: '#/components/responses/Session' }
        default: { $ref: '#/components/responses/Failure' }
  /sessions/{id}/extend:
    parameters: [{ $ref: '#/components/parameters/id' }]
    post:
      operationId: extendSession
      summary: Move the end to extendsTo, once
      responses:
        '200': { $ref: '#/components/responses/Session' }
        default: { $ref: '#/components/responses/Failure' }
  /sessions/{id}/end:
    parameters: [{ $ref: '#/components/parameters/id' }]
    post:
      operationId: endSession
      summary: End a session. It answers before the cleanup is done
      requestBody:
        content:
          application/json:
            schema:
              type: object
              additionalProperties: false
              properties:
                restart:
                  {
                    type: boolean,
                    description: False leaves a live pod as it is,
                  }
      responses:
        '200': { $ref: '#/components/responses/Session' }
        default: { $ref: '#/components/responses/Failure' }
  /sessions/{id}/ticket:
    parameters: [{ $ref: '#/components/parameters/id' }]
    post:
      operationId: issueTicket
      summary: A ticket for one terminal socket
      responses:
        '200':
          description: It works once, for 30 seconds
          content:
            application/json:
              schema:
                type: object
                required: [ticket]
                properties: { ticket: { type: string } }
        default: { $ref: '#/components/responses/Failure' }
  /sessions/{id}/recording:
    parameters: [{ $ref: '#/components/parameters/id' }]
    get:
      operationId: getRecording
      summary: The sealed asciicast v2 file. A range is audited as a play, and the whole file as a download
      parameters:
        - { name: Range, in: header, schema: { type: string } }
      responses:
        '200':
          {
            description: The whole file,
            content: { application/x-asciicast: {} },
          }
        '206':
          {
            description: One range of it,
            content: { application/x-asciicast: {} },
          }
        default: { $ref: '#/components/responses/Failure' }
  /sessions/{id}/manifest:
    parameters: [{ $ref: '#/components/parameters/id' }]
    get:
      operationId: getManifest
      summary: The manifest and both bundles, as their exact text
      responses:
        '200':
          description: A bundle is absent until the file is anchored
          content:
            application/json:
              schema: { $ref: '#/components/schemas/SignedManifest' }
        default: { $ref: '#/components/responses/Failure' }
  /sessions/{id}/evidence:
    parameters: [{ $ref: '#/components/parameters/id' }]
    get:
      operationId: getEvidence
      summary: The recording, the manifest and their bundles
      parameters:
        - { name: manifestOnly, in: query, schema: { type: boolean } }
      responses:
        '200':
          description: An archive
          content:
            application/gzip: {}
        default: { $ref: '#/components/responses/Failure' }
  /sessions/{id}/transcript:
    parameters: [{ $ref: '#/components/parameters/id' }]
    get:
      operationId: getTranscript
      summary: The text that the terminal showed
      responses:
        '200':
          description: It is made from the recording, and is not signed
          content:
            text/plain: {}
        default: { $ref: '#/components/responses/Failure' }
  /sessions/{id}/commands:
    parameters: [{ $ref: '#/components/parameters/id' }]
    get:
      operationId: listCommands
      summary: The commands, as they were echoed
      responses:
        '200':
          description: Oldest first
          content:
            application/json:
              schema: { $ref: '#/components/schemas/Commands' }
        default: { $ref: '#/components/responses/Failure' }
  /sessions/{id}/quarantine:
    parameters: [{ $ref: '#/components/parameters/id' }]
    post:
      operationId: quarantineRecording
      summary: Close a recording to all but admins, and drop it from the index
      requestBody:
        required: true
        content:
          application/json:
            schema:
              type: object
              additionalProperties: false
              required: [reason]
              properties:
                reason: { type: string, minLength: 1, maxLength: 2000 }
      responses:
        '200': { $ref: '#/components/responses/Session' }
        default: { $ref: '#/components/responses/Failure' }
  /search:
    post:
      operationId: searchByBody
      summary: Lines that hold each word of q, in the recordings that the caller could play
      requestBody:
        required: true
        content:
          application/json:
            schema:
              type: object
              required: [q]
              additionalProperties: false
              properties:
                q: { type: string }
                entityRef: { type: string }
                commandsOnly: { type: boolean }
                limit: { type: integer }
                cursor: { type: string }
      responses:
        '200':
          description: Newest first
          content:
            application/json:
              schema: { $ref: '#/components/schemas/SearchPage' }
        default: { $ref: '#/components/responses/Failure' }
  /trust:
    get:
      operationId: getTrust
      summary: Every anchor key and log that the portal has used
      responses:
        '200':
          description: For a verifier to pin
          content:
            application/json:
              schema: { $ref: '#/components/schemas/Trust' }
        default: { $ref: '#/components/responses/Failure' }
  /audit:
    get:
      operationId: listAuditEvents
      summary: The audit chain
      parameters:
        - { name: type, in: query, schema: { type: string } }
        - { name: actor, in: query, schema: { type: string } }
        - name: sessionId
          in: query
          description: A session's id, or at least its first 8 characters
          schema: { type: string }
        - { name: limit, in: query, schema: { type: integer } }
        - { name: cursor, in: query, schema: { type: string } }
      responses:
        '200':
          description: Newest first
          content:
            application/json:
              schema: { $ref: '#/components/schemas/AuditPage' }
        default: { $ref: '#/components/responses/Failure' }
  /report:
    get:
      operationId: getReport
      summary: A quarter's report
      parameters:
        - { $ref: '#/components/parameters/quarter' }
        - { name: format, in: query, schema: { enum: [json, csv] } }
      responses:
        '200':
          description: Of the sessions that were asked for in the quarter
          content:
            application/json:
              schema: { $ref: '#/components/schemas/Report' }
            text/csv: {}
        default: { $ref: '#/components/responses/Failure' }
  /export:
    get:
      operationId: getExport
      summary: A quarter's audit chain and manifests
      parameters:
        - { $ref: '#/components/parameters/quarter' }
      responses:
        '200':
          description: An archive
          content:
            application/gzip: {}
        default: { $ref: '#/components/responses/Failure' }
  /locks:
    get:
      operationId: listLocks
      summary: The locks in force
      responses:
        '200':
          description: Newest first
          content:
            application/json:
              schema:
                type: object
                required: [items]
                properties:
                  items:
                    {
                      type: array,
                      items: { $ref: '#/components/schemas/Lock' },
                    }
        default: { $ref: '#/components/responses/Failure' }
    post:
      operationId: addLock
      summary: Lock a user, an app or a cluster, and stop its open sessions
      requestBody:
        required: true
        content:
          {
            application/json:
              {
                schema:
                  {
                    $ref: '#/components/schemas/LockRequest',
                    unevaluatedProperties: false,
                  },
              },
          }
      responses:
        '201':
          description: The lock
          content:
            {
              application/json:
                { schema: { $ref: '#/components/schemas/Lock' } },
            }
        default: { $ref: '#/components/responses/Failure' }
  /locks/{id}:
    parameters: [{ $ref: '#/components/parameters/id' }]
    delete:
      operationId: liftLock
      summary: Lift a lock
      responses:
        '204': { description: It is lifted }
        default: { $ref: '#/components/responses/Failure' }
components:
  securitySchemes:
    backstageUser: { type: http, scheme: bearer, bearerFormat: JWT }
  parameters:
    quarter:
      name: quarter
      in: query
      description: In UTC. The default is the present one
      schema: { type: string, examples: [2026-Q4] }
    id:
      {
        name: id,
        in: path,
        required: true,
        schema: { type: string, format: uuid },
      }
  responses:
    Session:
      description: The session
      content:
        {
          application/json:
            { schema: { $ref: '#/components/schemas/Session' } },
        }
    Failure:
      description: Backstage's error body
      content:
        application/json:
          schema:
            type: object
            required: [error]
            properties: { error: { $ref: '#/components/schemas/Failure' } }
  schemas:
    Time: { type: string, format: date-time }
    State:
      enum:
        [
          unproved,
          requested,
          approved,
          starting,
          active,
          ending,
          ended,
          failed,
          denied,
          cancelled,
          lapsed,
        ]
    Failure:
      type: object
      required: [code, message]
      properties:
        code:
          enum:
            [
              malformed,
              unauthenticated,
              not-allowed,
              not-a-target,
              locked,
              proof-needed,
              proof-refused,
              not-found,
              wrong-state,
              busy,
              cancelled,
              target-unusable,
              target-changed,
              cluster-refused,
              start-failed,
              expired,
              too-large,
              bad-range,
              rate-limited,
              internal,
              not-configured,
              policies-differ,
              cluster-unavailable,
              provider-unavailable,
              store-unavailable,
              portal-unavailable,
              log-unavailable,
            ]
        message: { type: string }
    ApprovalLevel: { enum: [portal, step-up, cluster] }
    Action:
      {
        enum:
          [
            attest,
            approve,
            deny,
            cancel,
            start,
            attach,
            extend,
            end,
            play,
            review,
            quarantine,
          ],
      }
    Decision:
      type: object
      additionalProperties: false
      properties: { note: { type: string, maxLength: 2000 } }
    Approval:
      type: object
      additionalProperties: false
      properties:
        note: { type: string, maxLength: 2000 }
        token: { $ref: '#/components/schemas/Token' }
    Token:
      type: string
      maxLength: 16384
      description: An ID token whose nonce is the session's signIn.statement. Needed above the portal level
    Review:
      type: object
      additionalProperties: false
      required: [verdict, note]
      properties:
        verdict: { enum: [ok, concern] }
        note: { type: string, minLength: 1, maxLength: 2000 }
    Event:
      type: object
      required: [at, type, details]
      properties:
        at: { $ref: '#/components/schemas/Time' }
        type: { type: string }
        actor: { type: string }
        details: { type: object }
    LockRequest:
      type: object
      required: [kind, target, reason]
      properties:
        kind: { enum: [user, app, cluster] }
        target: { type: string }
        reason: { type: string, minLength: 1, maxLength: 2000 }
    Lock:
      $ref: '#/components/schemas/LockRequest'
      required: [id, lockedBy, lockedAt]
      properties:
        id: { type: string, format: uuid }
        lockedBy: { type: string }
        lockedAt: { $ref: '#/components/schemas/Time' }
    Terms:
      type: object
      properties:
        mode: { enum: [copy, live], default: copy }
        hold:
          { type: boolean, description: 'Copy only, where it is on by default' }
        restart:
          { type: boolean, description: 'Live only, where it is on by default' }
        processAccess: { type: boolean, default: false }
        volumeAccess: { type: boolean, default: false }
        network:
          {
            type: string,
            default: none,
            description: '`none`, `pod` (live) or an egress profile (copy)',
          }
        minutes: { enum: [15, 30, 60], default: 15 }
    Choices:
      $ref: '#/components/schemas/Terms'
      required: [entityRef, cluster, namespace, pod]
      properties:
        entityRef: { type: string }
        cluster: { type: string }
        namespace: { type: string }
        pod: { type: string }
        container:
          type: string
          description: By default the pod's default container, and never a service mesh's proxy. For a held copy with process access, the container that crashes.
    SessionRequest:
      $ref: '#/components/schemas/Choices'
      unevaluatedProperties: false
      required: [reason]
      properties:
        reason: { type: string, minLength: 10, maxLength: 2000 }
        incidentUrl: { type: string, format: uri }
        breakGlass:
          {
            type: boolean,
            description: Admins only. It sounds the alarm and skips approval,
          }
    Preview:
      type: object
      required: [terms, sensitive, notices]
      properties:
        terms: { $ref: '#/components/schemas/Terms' }
        sensitive: { type: boolean }
        notices: { type: array, items: { type: string } }
        refusal: { $ref: '#/components/schemas/Failure' }
    TierDecision:
      type: object
      required: [tier, tierReason, tierEnforcedBy]
      properties:
        tier: { enum: [ground, flight] }
        tierReason: { type: string }
        tierEnforcedBy: { enum: [cluster, portal] }
    Targets:
      type: object
      required: [environments, unreachable, labelCommand]
      properties:
        environments:
          { type: array, items: { $ref: '#/components/schemas/Environment' } }
        unreachable:
          type: array
          items:
            type: object
            properties: { cluster: { type: string }, message: { type: string } }
        labelCommand: { type: string }
        glass:
          type: object
          description: Present if the caller may break the glass
          properties: { webhook: { type: boolean } }
    Environment:
      $ref: '#/components/schemas/TierDecision'
      required:
        [cluster, namespace, environment, needsApproval, egressProfiles, pods]
      properties:
        cluster: { type: string }
        namespace: { type: string }
        environment: { type: string }
        tierFix: { type: string }
        needsApproval: { type: boolean }
        approval: { $ref: '#/components/schemas/ApprovalLevel' }
        approvers:
          type: object
          properties: { owners: { type: integer }, admins: { type: integer } }
        refusal: { $ref: '#/components/schemas/Failure' }
        egressProfiles:
          type: array
          items:
            type: object
            properties:
              { name: { type: string }, description: { type: string } }
        pods: { type: array, items: { $ref: '#/components/schemas/Pod' } }
    Pod:
      type: object
      required: [name, status, ready, restarts, containers]
      properties:
        name: { type: string }
        status: { type: string }
        ready: { type: boolean }
        restarts: { type: integer }
        createdAt: { $ref: '#/components/schemas/Time' }
        lastExit:
          type: object
          properties:
            container: { type: string }
            reason: { type: string }
            code: { type: integer }
            at: { $ref: '#/components/schemas/Time' }
        workload:
          type: object
          description: What made the pod, such as its Deployment.
          properties: { kind: { type: string }, name: { type: string } }
        containers:
          description: The default container comes first, and a service mesh's proxy last.
          type: array
          items:
            type: object
            properties:
              {
                name: { type: string },
                image: { type: string },
                running: { type: boolean },
                proxy: { type: boolean },
              }
    Session:
      allOf:
        - $ref: '#/components/schemas/Choices'
        - $ref: '#/components/schemas/TierDecision'
      required:
        [id, state, requester, sensitive, reviewDue, createdAt, actions, now]
      properties:
        id: { type: string, format: uuid }
        state: { $ref: '#/components/schemas/State' }
        environment: { type: string }
        image: { type: string }
        reason: { type: string }
        incidentUrl: { type: string }
        requester: { type: string }
        sensitive: { type: boolean }
        approval: { $ref: '#/components/schemas/ApprovalLevel' }
        signIn:
          type: object
          properties: { page: { type: string }, statement: { type: string } }
        proofs:
          type: array
          items:
            type: object
            properties:
              act: { enum: [request, approve, break-glass] }
              person: { type: string }
              signedInAt: { $ref: '#/components/schemas/Time' }
        approver: { type: string }
        decision:
          type: object
          properties:
            approved: { type: boolean }
            by: { type: string }
            at: { $ref: '#/components/schemas/Time' }
            note: { type: string }
        glassBroken: { type: boolean }
        reviewDue: { type: boolean }
        review:
          type: object
          properties:
            verdict: { enum: [ok, concern] }
            by: { type: string }
            at: { $ref: '#/components/schemas/Time' }
            note: { type: string }
        notices: { type: array, items: { type: string } }
        createdAt: { $ref: '#/components/schemas/Time' }
        lapsesAt: { $ref: '#/components/schemas/Time' }
        startedAt: { $ref: '#/components/schemas/Time' }
        endsAt: { $ref: '#/components/schemas/Time' }
        extendsTo: { $ref: '#/components/schemas/Time' }
        endedAt: { $ref: '#/components/schemas/Time' }
        progress:
          type: object
          properties:
            step: { enum: [recording, grant, launch, attach] }
            detail: { type: string }
        endReason:
          enum:
            [
              ended,
              terminated,
              locked,
              access-lost,
              exited,
              expired,
              idle,
              disconnected,
              recording-limit,
              recording-failed,
              output-cap,
              pod-gone,
              container-restarted,
              claim-needed,
              shell-lost,
              start-failed,
            ]
        endDetail: { type: string }
        exitCode: { type: integer }
        error: { $ref: '#/components/schemas/Failure' }
        podOutcome:
          type: object
          properties:
            result: { enum: [deleted, restarted, kept, gone] }
            message: { type: string }
        delay: { type: string }
        recording:
          type: object
          properties:
            sha256: { type: string }
            bytes: { type: integer }
            retainedUntil: { $ref: '#/components/schemas/Time' }
            lock: { enum: [confirmed, unconfirmed, none] }
            lockedUntil: { $ref: '#/components/schemas/Time' }
            expired: { type: boolean }
            anchored: { type: boolean }
            anchoredAt: { $ref: '#/components/schemas/Time' }
            whyNotAnchored: { type: string }
            indexed: { enum: [all, commands, partial, failed] }
            quarantine:
              type: object
              properties:
                by: { type: string }
                at: { $ref: '#/components/schemas/Time' }
                reason: { type: string }
        actions:
          type: array
          items: { $ref: '#/components/schemas/Action' }
        now: { $ref: '#/components/schemas/Time' }
    SignedManifest:
      type: object
      required: [manifest]
      properties:
        manifest: { type: string }
        manifestBundle: { type: string }
        recordingBundle: { type: string }
    Line:
      type: object
      required: [seconds, text]
      properties: { seconds: { type: number }, text: { type: string } }
    Commands:
      type: object
      required: [items, truncated]
      properties:
        items: { type: array, items: { $ref: '#/components/schemas/Line' } }
        truncated: { type: boolean }
    SearchPage:
      type: object
      required: [items]
      properties:
        items:
          type: array
          items:
            $ref: '#/components/schemas/Line'
            properties:
              repeats:
                type: integer
                description: How many times the line was printed in that burst of output. Absent if once.
              sessionId: { type: string }
              kind: { enum: [command, output] }
              requester: { type: string }
              entityRef: { type: string }
              namespace: { type: string }
              at: { $ref: '#/components/schemas/Time' }
        nextCursor: { type: string }
    Trust:
      type: object
      required: [keys, trustedRoot]
      properties:
        keys: { type: array, items: { type: string } }
        trustedRoot: { type: object, description: In Sigstore's format }
        provider:
          type: object
          description: The identity provider's settings and present keys, if there is one and it answers
    AuditPage:
      type: object
      required: [items]
      properties:
        items:
          type: array
          items:
            $ref: '#/components/schemas/Event'
            properties:
              seq: { type: integer }
              sessionId: { type: string }
              previous: { type: string }
        nextCursor: { type: string }
        anchored:
          type: object
          description: The newest event that an anchored head vouches for
          properties:
            seq: { type: integer }
            at: { $ref: '#/components/schemas/Time' }
    Counts:
      type: object
      description: Only `requests` counts those that never started
      properties:
        requests: { type: integer }
        sessions: { type: integer }
        ground: { type: integer }
        flight: { type: integer }
        sensitive: { type: integer }
        glassBroken: { type: integer }
    ReportedSession:
      type: object
      properties:
        sessionId: { type: string }
        at: { $ref: '#/components/schemas/Time' }
        requester: { type: string }
        entityRef: { type: string }
        cluster: { type: string }
        namespace: { type: string }
    Report:
      type: object
      properties:
        quarter: { type: string }
        generatedAt: { $ref: '#/components/schemas/Time' }
        totals:
          $ref: '#/components/schemas/Counts'
          properties: { denied: { type: integer }, lapsed: { type: integer } }
        byWeek:
          type: array
          items:
            $ref: '#/components/schemas/Counts'
            properties: { week: { type: string } }
        byPerson:
          type: array
          items:
            $ref: '#/components/schemas/Counts'
            properties: { person: { type: string } }
        byApp:
          type: array
          items:
            $ref: '#/components/schemas/Counts'
            properties: { entityRef: { type: string } }
        byTier:
          type: array
          items:
            $ref: '#/components/schemas/Counts'
            properties: { tier: { type: string } }
        approvers:
          type: array
          items:
            type: object
            properties:
              person: { type: string }
              approved: { type: integer }
              denied: { type: integer }
              medianSeconds: { type: integer }
        timeToApproval:
          type: object
          properties:
            medianSeconds: { type: integer }
            p90Seconds: { type: integer }
            longestSeconds: { type: integer }
        brokenGlass:
          type: array
          items:
            $ref: '#/components/schemas/ReportedSession'
            properties:
              reason: { type: string }
              state:
                { type: string, description: A session's state or `refused` }
              review: { $ref: '#/components/schemas/Session/properties/review' }
              hoursToReview: { type: number }
        lateReviews:
          type: object
          properties:
            over24Hours: { type: integer }
            over72Hours: { type: integer }
        notAnchored:
          type: array
          items:
            $ref: '#/components/schemas/ReportedSession'
            properties: { why: { type: string } }
