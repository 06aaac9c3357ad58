/** What an `import()` of one of our own modules exports. Run from its sources, the command gets all of that as `default`. */
export async function lazily<Module extends object>(
  loading: Promise<Module>,
): Promise<Module> {
  const module = await loading;
  return 'default' in module ? (module.default as Module) : module;
}
