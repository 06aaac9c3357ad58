import ts from 'typescript';

/**
 * Sorts the members of every union type in some declarations. The compiler writes an inferred
 * union in the order in which it met the members, so a clean build and an incremental one differ.
 */
export function sortUnions(code: string): string {
  const source = ts.createSourceFile('api.d.ts', code, ts.ScriptTarget.Latest);
  const print = (node: ts.Node): string => {
    if (ts.isUnionTypeNode(node)) {
      return node.types.map(print).sort().join(' | ');
    }
    let text = '';
    let from = node === source ? 0 : node.getStart(source);
    node.forEachChild(child => {
      text += code.slice(from, child.getStart(source)) + print(child);
      from = child.end;
    });
    return text + code.slice(from, node.end);
  };
  return print(source);
}
