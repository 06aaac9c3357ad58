import useSessionStorage from 'react-use/esm/useSessionStorage';

/** A note that is being written. It outlasts a reload, another page and the redirect to a sign-in. */
export function useUnsentNote(purpose: 'decision' | 'review', id: string) {
  return useSessionStorage(`breakglass-${purpose}-note-${id}`, '', true);
}
