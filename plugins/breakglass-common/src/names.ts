/** An entity ref as people say it: `developer` for `user:default/developer`. */
export function displayName(ref: string): string {
  return ref.replace(/^[^:]+:(default\/)?/, '');
}

/** A session's page, from the portal's own address. */
export const sessionPath = (id: string) => `/breakglass/sessions/${id}`;
