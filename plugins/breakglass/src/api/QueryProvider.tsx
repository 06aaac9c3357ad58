import { useApiHolder } from '@backstage/core-plugin-api';
import { signalApiRef } from '@backstage/plugin-signals-react';
import { QueryClient, QueryClientProvider } from '@tanstack/react-query';
import { signalChannel } from '@tower/plugin-breakglass-common/internal';
import { useEffect, useState, type ReactNode } from 'react';
import { invalidateLiveQueries } from './useApiQuery';

const burstMs = 500;

/**
 * Stands at the root of each of the plugin's extensions. The client is the extension's own, so
 * the portal need not have one, and one that it has is left alone.
 */
export function QueryProvider({ children }: { children: ReactNode }) {
  const [client] = useState(createClient);
  const signals = useApiHolder().get(signalApiRef);

  useEffect(() => {
    let timer: ReturnType<typeof setTimeout> | undefined;
    const subscription = signals?.subscribe(signalChannel, () => {
      timer ??= setTimeout(() => {
        timer = undefined;
        invalidateLiveQueries(client);
      }, burstMs);
    });
    return () => {
      clearTimeout(timer);
      subscription?.unsubscribe();
    };
  }, [signals, client]);

  return <QueryClientProvider client={client}>{children}</QueryClientProvider>;
}

function createClient(): QueryClient {
  return new QueryClient({
    defaultOptions: {
      queries: {
        // An answer goes with the last component that shows it, since the right to see it can end.
        gcTime: 0,
        // A browser that thinks it is offline may still reach the portal. If not, the page says so.
        networkMode: 'always',
        retry: false,
        // Searches, reports and reads of evidence are audited.
        refetchOnWindowFocus: false,
      },
    },
  });
}
