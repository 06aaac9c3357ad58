import { act, renderHook } from '@testing-library/react';
import { MemoryRouter } from 'react-router-dom';
import { useSignIn } from './useSignIn';

const mockApi = { approve: jest.fn() };
jest.mock('@backstage/core-plugin-api', () => ({
  ...jest.requireActual('@backstage/core-plugin-api'),
  useApi: () => mockApi,
}));

const origin = 'https://approve.example';
const signIn = { page: `${origin}/`, statement: 'approve:terms' };

function render(session, path = '/') {
  const actions = { run: (_action, call) => call() };
  return renderHook(
    () =>
      useSignIn(
        { id: 'id', reason: 'why', actions: ['approve'], ...session },
        actions,
        () => {},
      ),
    {
      wrapper: ({ children }) => (
        <MemoryRouter
          initialEntries={[path]}
          future={{ v7_startTransition: true, v7_relativeSplatPath: true }}
        >
          {children}
        </MemoryRouter>
      ),
    },
  );
}

beforeEach(() => mockApi.approve.mockClear());

it('a token in a link approves once where a sign-in is needed, and never where any token would do', async () => {
  render({}, '/#proof=token');
  expect(mockApi.approve).not.toHaveBeenCalled();
  const { rerender } = render({ signIn }, '/#proof=token');
  await act(async () => rerender());
  expect(mockApi.approve.mock.calls).toEqual([['id', { token: 'token' }]]);
});

it("a token is taken only from the popup, at the approval page's origin", async () => {
  const popup = { close: jest.fn() };
  window.open = () => popup;
  const { result } = render({ signIn });
  act(() => result.current.begin('Go ahead'));
  const post = from =>
    act(async () => {
      const data = { type: 'breakglass-proof', token: 'token' };
      window.dispatchEvent(
        Object.assign(new Event('message'), { data, ...from }),
      );
    });

  await post({ source: window, origin });
  await post({ source: popup, origin: 'https://other.example' });
  expect(mockApi.approve).not.toHaveBeenCalled();
  await post({ source: popup, origin });
  expect(mockApi.approve.mock.calls).toEqual([
    ['id', { note: 'Go ahead', token: 'token' }],
  ]);
});
