import type { HumanDuration } from '@backstage/types';

type Duration = HumanDuration | string;

interface TermSwitches {
  processControl?: boolean;
  downloads?: boolean;
  forwarding?: boolean;
}

/** Read by `breakglass manifests`, and not by the backend. Each is named after that command's flag. */
interface ManifestOptions {
  serviceAccount?: string;
  user?: string;
  operatorGroups?: string[];
  execServiceAccounts?: string[];
  warnOnly?: boolean;
  refuseIn?: string[];
  warnIn?: string[];
  egressProfiles?: { namespaces?: string[]; profiles?: object[] };
  owners?: { [namespace: string]: string[] };
  responders?: string[];
  glassGroups?: string[];
  admins?: string[];
  reaperApiServer?: string;
  kyvernoCleanup?: boolean;
  kyvernoSigner?: string;
}

export interface Config {
  glidepath?: {
    breakglass?: {
      /** The debug image, pinned as name@sha256:…. A tag is refused. */
      image: string;
      /** Clusters whose unlabelled namespaces are Ground. */
      groundClusters?: string[];
      /** Default: group:default/admins. */
      adminGroups?: string[];
      responderGroups?: string[];
      auditorGroups?: string[];
      /** Their members may break the glass on the apps that they own. */
      glassGroups?: string[];
      /** With nested, a member of a child group counts for its parents, as an owner and in every list above. Default: direct. */
      ownership?: 'direct' | 'nested';
      /** Break-glass's own credential for each cluster: exactly one of token, tokenFile and kubeconfig. */
      clusters: {
        [name: string]: {
          /** @visibility secret */
          token?: string;
          tokenFile?: string;
          kubeconfig?: string;
          /** Default: the kubeconfig's current context. */
          context?: string;
          /** Allows the credential to be the Kubernetes plugin's too. A user who is allowed kubernetes.proxy is then reported as a fault. */
          sharedWithKubernetesPlugin?: boolean;
          /** The least proof that a Flight approval needs in this cluster. Default: portal. */
          approval?: 'portal' | 'step-up' | 'cluster';
          /** What the API server demands before each name that it takes from a token. On AKS it is aks:jwt: */
          jwtPrefix?: string;
          /** Each option here replaces the one that all clusters share. */
          manifests?: ManifestOptions;
          /** During a change of image, the one being replaced. During an upgrade, also the policies, as the portal's log names them. */
          outgoing?: { image: string; policies?: string };
        };
      };
      /** For every cluster. */
      manifests?: ManifestOptions;
      /** The keys of the labels that a copy takes from its original, unless something selects pods by them. */
      copyLabels?: string[];
      /** What a request may ask for. By default it is everything, except forwarding on Flight. */
      allowedTerms?: {
        ground?: TermSwitches;
        flight?: TermSwitches;
        /** By NAMESPACE or CLUSTER/NAMESPACE. The most specific setting counts. */
        namespaces?: { [name: string]: TermSwitches };
      };
      /** With no store, every request is refused. */
      recordings?: {
        /** Leave out for AWS. */
        endpoint?: string;
        bucket?: string;
        /** Where a session that remembers no bucket is read from. Default: tower-breakglass. */
        legacyBucket?: string;
        /** Keep it equal to the bucket's own retention and lifecycle rule. Default: 365. */
        retentionDays?: number;
        region?: string;
        /**
         * Default: TOWER_BREAKGLASS_MINIO_ACCESS_KEY.
         * @visibility secret
         */
        accessKey?: string;
        /**
         * Default: TOWER_BREAKGLASS_MINIO_SECRET_KEY.
         * @visibility secret
         */
        secretKey?: string;
        /** Use the AWS SDK's own credential chain, which may ask the instance metadata service. */
        awsCredentialChain?: boolean;
      };
      /** Nothing is anchored without both a key and a log. */
      anchor?: {
        /**
         * ECDSA P-256, in PEM. Default: TOWER_BREAKGLASS_ANCHOR_KEY.
         * @visibility secret
         */
        key?: string;
        /** The path of the key, in place of the key itself. */
        keyFile?: string;
        /** A Rekor v1 log. It has no default, so that nothing goes to a public log by accident. */
        rekorUrl?: string;
        /** In PEM. Default: the key that the log gives on first use. */
        rekorPublicKey?: string;
      };
      /** With it, a live pod is restarted through Argo CD, and deleted directly only if that fails. */
      argocd?: {
        baseUrl: string;
        /** @visibility secret */
        token: string;
      };
      /** The identity provider of the step-up and cluster levels. Without it, their namespaces refuse every request. */
      stepUp?: {
        /** The approval page, on an origin that the portal does not control. */
        pageUrl: string;
        issuer: string;
        /** Default: the issuer's /.well-known/openid-configuration. */
        metadataUrl?: string;
        /** The approval page's own client. */
        clientId: string;
        /** The claim (default: acr) must hold one of the values. */
        factor: { claim?: string; values: string[] };
        /** The claim that names the person. Default: email. */
        userClaim?: string;
        /** What of the catalog's user it must equal: email (the default), name, or an annotation's key. */
        catalogField?: string;
      };
      /** Hears of requests, decisions, broken glass and drift. */
      webhook?: {
        /** @visibility secret */
        url: string;
        /**
         * Signs each call. Optional only for Slack, whose address is its secret.
         * @visibility secret
         */
        secret?: string;
        format?: 'json' | 'slack';
      };
      /** Each hears of the requests, decisions and broken glass on the apps that its group owns. */
      groupWebhooks?: Array<{
        group: string;
        /** @visibility secret */
        url: string;
        /** @visibility secret */
        secret?: string;
        format?: 'json' | 'slack';
      }>;
      /** Gets every event of the audit chain, at least once and in order. */
      auditWebhook?: {
        /** @visibility secret */
        url: string;
        /** @visibility secret */
        secret: string;
      };
      /** The label and annotation keys. They must match the cluster's policies. */
      labels?: {
        app?: string;
        env?: string;
        tier?: string;
        approval?: string;
        ephemeralEnv?: string;
        entity?: string;
        owner?: string;
        shared?: string;
        component?: string;
      };
      /** Each can be shortened, never lengthened. */
      clocks?: {
        request?: Duration;
        approval?: Duration;
        start?: Duration;
        session?: Duration;
        grantMargin?: Duration;
        idle?: Duration;
        disconnect?: Duration;
        takeover?: Duration;
        ticket?: Duration;
        ping?: Duration;
        drift?: Duration;
        reviewReminder?: Duration;
        reviewEscalation?: Duration;
        auditHead?: Duration;
      };
      limits?: {
        bodyBytes?: number;
        frameBytes?: number;
        terminalSize?: number;
        inputBytesPerSecond?: number;
        recordingBytes?: number;
        activityEvents?: number;
        activityEventBytes?: number;
        scratchBytes?: number;
        liveScratchBytes?: number;
        liveMemoryBytes?: number;
        processes?: number;
        connections?: number;
        downloadBytes?: number;
        downloadFiles?: number;
        runOutputBytes?: number;
        logBytes?: number;
        indexBytes?: number;
        cicdBytes?: number;
        /** How many sessions one person may run at once. Default: 1, and at most 3. */
        sessionsPerPerson?: number;
        requestsPerMinute?: number;
        callsPerMinute?: number;
        pageSize?: number;
      };
    };
  };
}
