/** An entity ref as people say it: `developer` for `user:default/developer`. */
export function displayName(ref: string): string {
  return ref.replace(/^[^:]+:(default\/)?/, '');
}
