/** `config.json`, beside the page. Nothing here may come from the address, which the portal writes. */
export interface PageConfig {
  /** The portal's `app.baseUrl`: the only place that is ever given a token. */
  portalUrl: string;
  issuer: string;
  /** Where the provider's metadata is, if not under the issuer. */
  metadataUrl?: string;
  clientId: string;
  scope?: string;
  /** Okta's Classic Engine needs 1 to force a new sign-in. */
  maxAge?: 0 | 1;
  /** What asks this provider for a second factor, such as `acr_values`. */
  parameters?: Record<string, string>;
}

export async function loadConfig(): Promise<PageConfig> {
  const response = await fetch('config.json', { cache: 'no-store' });
  if (!response.ok) throw new Error('This page has no config.json beside it.');
  const config: PageConfig = await response.json();
  for (const name of ['portalUrl', 'issuer', 'clientId'] as const) {
    if (typeof config[name] !== 'string')
      throw new Error(`This page's config.json has no ${name}.`);
  }
  if (![0, 1].includes(config.maxAge ?? 0))
    throw new Error("The maxAge in this page's config.json must be 0 or 1.");
  if (new URL(config.portalUrl).origin === window.location.origin)
    throw new Error(
      "This page is served from the portal's own origin, where it proves nothing. Give it an origin of its own.",
    );
  return config;
}
