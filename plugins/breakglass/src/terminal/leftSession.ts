import { useMemo, useSyncExternalStore } from 'react';

/** A running session whose terminal this browser has left. All of the portal's tabs share it. */
export interface LeftSession {
  id: string;
  /** Its page. The notice can be drawn before the portal has its routes. */
  href: string;
  /** When it ends unless its terminal is opened again, by this browser's clock. */
  returnBy: number;
}

const key = 'breakglass:left-session';

export function setLeftSession(left: LeftSession | undefined): void {
  if (left) localStorage.setItem(key, JSON.stringify(left));
  else localStorage.removeItem(key);
  // The browser tells only the other tabs.
  window.dispatchEvent(new Event(key));
}

export function useLeftSession(): LeftSession | undefined {
  const stored = useSyncExternalStore(subscribe, () =>
    localStorage.getItem(key),
  );
  return useMemo(() => (stored ? JSON.parse(stored) : undefined), [stored]);
}

function subscribe(onChange: () => void): () => void {
  const events = ['storage', key];
  events.forEach(event => window.addEventListener(event, onChange));
  return () =>
    events.forEach(event => window.removeEventListener(event, onChange));
}
