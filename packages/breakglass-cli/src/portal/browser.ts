/** The address is always printed too, since there may be no browser here. */
export async function openBrowser(address: string): Promise<void> {
  if (!/^https?:\/\//.test(address)) return;
  const { default: open } = await import('open');
  const { BROWSER } = process.env;
  const browser = await open(
    new URL(address).href,
    BROWSER ? { app: { name: BROWSER } } : {},
  ).catch(() => undefined);
  browser?.on('error', () => {});
}
