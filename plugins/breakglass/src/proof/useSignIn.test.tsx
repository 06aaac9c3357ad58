import { act, renderHook } from '@testing-library/react';
import { MemoryRouter } from 'react-router-dom';
import { useSignIn } from './useSignIn';

const origin = 'https://approve.example';
const signIn = { page: `${origin}/`, statement: 'approve:terms' };

it("a token is taken only from the popup, at the approval page's origin", () => {
  const popup = { close: jest.fn() };
  window.open = () => popup;
  const onToken = jest.fn();
  const { result } = renderHook(
    () => useSignIn({ reason: 'why', signIn }, onToken),
    {
      wrapper: ({ children }) => (
        <MemoryRouter
          future={{ v7_startTransition: true, v7_relativeSplatPath: true }}
        >
          {children}
        </MemoryRouter>
      ),
    },
  );
  act(() => result.current.begin());
  const post = from =>
    act(() => {
      const data = { type: 'breakglass-proof', token: 'token' };
      window.dispatchEvent(
        Object.assign(new Event('message'), { data, ...from }),
      );
    });

  post({ source: window, origin });
  post({ source: popup, origin: 'https://other.example' });
  expect(onToken).not.toHaveBeenCalled();
  post({ source: popup, origin });
  expect(onToken.mock.calls).toEqual([['token']]);
});
