import { lazy, Suspense } from 'react';
import { useLeftSession } from './leftSession';

// This file is on every page of the portal, and nearly always shows nothing.
const TimeToReturn = lazy(() =>
  import('./TimeToReturn').then(m => ({ default: m.TimeToReturn })),
);

/** Leads back to a session whose terminal the user has left. */
export function ReturnNotice() {
  const left = useLeftSession();
  if (!left) return null;
  return (
    <Suspense>
      <TimeToReturn key={left.returnBy} {...left} />
    </Suspense>
  );
}
