import { renderInTestApp } from '@backstage/frontend-test-utils';
import { EntityProvider } from '@backstage/plugin-catalog-react';
import { base, find, targets } from './__testUtils__/pages';
import { breakglassApiRef } from './api/BreakglassApi';
import { DebugCard } from './request/DebugCard';
import { debugTabRouteRef, rootRouteRef } from './routes';
import { setLeftSession } from './terminal/leftSession';
import { ReturnNotice } from './terminal/ReturnNotice';

const api = {
  targets: async () => targets,
  sessions: async () => ({ items: [] }),
  session: async () => ({ ...base, state: 'active', actions: ['attach'] }),
};

const render = extension =>
  renderInTestApp(extension, {
    apis: [[breakglassApiRef, api]],
    mountedRoutes: { '/breakglass': rootRouteRef, '/debug': debugTabRouteRef },
  });

afterEach(() => localStorage.clear());

describe('in a portal with no query client', () => {
  it("the card shows a component's environments", async () => {
    render(
      <EntityProvider
        entity={{ kind: 'Component', metadata: { name: 'shop' } }}
      >
        <DebugCard />
      </EntityProvider>,
    );
    expect(await find(/next to a pod in dev/)).toBeInTheDocument();
  });

  it('the notice leads back to a terminal that was left', async () => {
    const href = '/breakglass/sessions/abc';
    setLeftSession({ id: 'abc', href, returnBy: Date.now() + 600_000 });
    render(<ReturnNotice />);
    const link = (await find('Return to the terminal')).closest('a');
    expect(link).toHaveAttribute('href', href);
  });
});
