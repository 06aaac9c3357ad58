/**
 * Reads a graph outwards from `roots`, a level at a time and each node once, so a cycle ends the walk.
 * The answer gives all that can be reached from any of the roots, and those themselves.
 */
export async function closureOf(
  roots: string[],
  neighboursOf: (nodes: string[]) => Promise<string[][]>,
): Promise<(from: string[]) => string[]> {
  const edges = new Map<string, string[]>();
  for (let level = [...new Set(roots)]; level.length > 0;) {
    const found = await neighboursOf(level);
    level.forEach((node, index) => edges.set(node, found[index] ?? []));
    level = [...new Set(found.flat())].filter(node => !edges.has(node));
  }
  return from => {
    const reached = new Set(from);
    // A set's loop also visits what is added meanwhile.
    for (const node of reached)
      edges.get(node)?.forEach(next => reached.add(next));
    return [...reached];
  };
}
