import { coreExtensionData } from '@backstage/frontend-plugin-api';
import plugin from '@backstage/plugin-notifications/alpha';
import './notifications.css';

/** Backstage's plugin, with its page in an element that a style sheet can find. */
export const notifications = plugin.withOverrides({
  extensions: [
    plugin.getExtension('page:notifications').override({
      *factory(original) {
        const page = original();
        yield* page;
        yield coreExtensionData.reactElement(
          <div className="notifications">
            {page.get(coreExtensionData.reactElement)}
          </div>,
        );
      },
    }),
  ],
});
