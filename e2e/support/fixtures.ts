import { test as base } from '@playwright/test';
import { control } from 'lab';
import { type AppOptions, createApp, type TestApp } from './app.ts';
import { type OwnPortal, type PortalOptions, startPortal } from './portal.ts';

export { expect } from '@playwright/test';

type SharedService = 'minio' | 'rekor' | 'apiserver';

/** Each undoes what it made when the test ends. */
interface Fixtures {
  app: TestApp;
  newApp(options?: AppOptions): Promise<TestApp>;
  newPortal(options?: PortalOptions): Promise<OwnPortal>;
  /** For `*.fault.spec.ts` only, since other tests share these services. */
  service(
    name: SharedService,
    action: 'start' | 'stop' | 'kill',
  ): Promise<void>;
}

/* eslint-disable no-empty-pattern -- Playwright reads a fixture's dependencies from this pattern. */
export const test = base.extend<Fixtures>({
  app: async ({ newApp }, use) => use(await newApp()),

  newApp: async ({}, use) => {
    const apps: TestApp[] = [];
    await use(async options => {
      const app = await createApp(options);
      apps.push(app);
      return app;
    });
    await Promise.all(apps.map(app => app.remove()));
  },

  newPortal: async ({}, use) => {
    const portals: OwnPortal[] = [];
    await use(async options => {
      const portal = await startPortal(options);
      portals.push(portal);
      return portal;
    });
    await Promise.all(portals.map(portal => portal.backend.kill()));
  },

  // It depends on newApp so that the services are back before the apps are removed.
  service: async ({ newApp: _ }, use) => {
    const touched = new Set<SharedService>();
    await use(async (name, action) => {
      touched.add(name);
      await control(name, action);
    });
    await Promise.all([...touched].map(name => control(name, 'start')));
  },
});
