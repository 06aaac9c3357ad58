import { useEffect } from 'react';

/** Puts a warning before the tab's title, for someone who is looking at another tab. */
export function useTitleWarning(warning: string | undefined): void {
  useEffect(() => {
    if (!warning) return undefined;
    const prefix = `⚠ ${warning} | `;
    document.title = prefix + document.title;
    return () => {
      document.title = document.title.replace(prefix, '');
    };
  }, [warning]);
}
