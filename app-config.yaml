# The demo portal. `lab/up` sets the LAB_ variables, and adds the database and the frontend's build.

glidepath:
  breakglass:
    auditorGroups: [group:default/auditors]
    image: ${LAB_DEBUG_IMAGE}
    clusters:
      lab:
        tokenFile: ${LAB_CLUSTER_TOKEN_FILE}
    # The key comes from TOWER_BREAKGLASS_MINIO_ACCESS_KEY and TOWER_BREAKGLASS_MINIO_SECRET_KEY.
    recordings:
      endpoint: http://127.0.0.1:9000
      bucket: tower-breakglass-v2
    # The key comes from TOWER_BREAKGLASS_ANCHOR_KEY.
    anchor:
      rekorUrl: ${LAB_REKOR_URL}
    stepUp:
      pageUrl: ${LAB_APPROVE_URL}
      issuer: https://localhost:7443
      metadataUrl: ${LAB_PROVIDER_URL}/.well-known/openid-configuration
      clientId: breakglass-approve
      factor: { claim: acr, values: [mfa] }

kubernetes:
  clusterLocatorMethods:
    - type: config
      clusters:
        - name: lab
          url: https://127.0.0.1:6443
          caFile: ${LAB_CLUSTER_CA_FILE}

app:
  title: Tower
  baseUrl: http://localhost:7007
  disableStaticFallbackCache: true
  routes:
    bindings:
      catalog.createComponent: false
  extensions:
    - page:catalog:
        config:
          path: /

organization:
  name: Tower

backend:
  baseUrl: http://localhost:7007
  listen:
    host: 127.0.0.1
    port: 7007
  csp:
    connect-src: ["'self'"]
    upgrade-insecure-requests: false
  actions:
    pluginSources: [breakglass]
  reading:
    allow:
      - host: 127.0.0.1:7080
  auth:
    # The lab registers tests' components in the catalog with this.
    externalAccess:
      - type: static
        options:
          subject: lab
          token: ${LAB_SERVICE_TOKEN}

enableExperimentalRedirectFlow: true

auth:
  environment: lab
  # For `breakglass login`, and for MCP clients.
  clientIdMetadataDocuments:
    enabled: true
  experimentalRefreshToken:
    enabled: true
  session:
    secret: ${LAB_SESSION_SECRET}
  providers:
    oidc:
      lab:
        metadataUrl: ${LAB_PROVIDER_URL}/.well-known/openid-configuration
        clientId: backstage
        clientSecret: ${LAB_OIDC_CLIENT_SECRET}
        prompt: auto
        # Discovery is tried only once, while the backend starts, which on a busy machine outlasts the default.
        timeout: { minutes: 2 }
        signIn:
          resolvers:
            - resolver: emailMatchingUserEntityProfileEmail

catalog:
  rules:
    - allow: [Component, Group, Location, User]
  locations:
    - { type: url, target: 'http://127.0.0.1:7080/org.yaml' }
    - { type: url, target: 'http://127.0.0.1:7080/shop/catalog-info.yaml' }
    - { type: url, target: 'http://127.0.0.1:7080/ledger/catalog-info.yaml' }

permission:
  enabled: true
