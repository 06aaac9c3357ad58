import { createApp } from '@backstage/frontend-defaults';
import userSettingsStorage from '@backstage/plugin-app-module-user-settings';
import auth from '@backstage/plugin-auth';
import catalog from '@backstage/plugin-catalog/alpha';
import signals from '@backstage/plugin-signals/alpha';
import userSettings from '@backstage/plugin-user-settings/alpha';
import breakglass from '@tower/plugin-breakglass';
import { notifications } from './notifications';
import { sidebar } from './sidebar';
import { signIn } from './signIn';

export const app = createApp({
  features: [
    auth,
    breakglass,
    catalog,
    notifications,
    signals,
    userSettings,
    userSettingsStorage,
    sidebar,
    signIn,
  ],
});
