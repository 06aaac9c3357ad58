const { Script } = require('node:vm');
const BackstageRuntime = require('@backstage/cli-module-test-jest/config/jestCachingModuleLoader');

// Jest reaches each global through a proxy. No test replaces these, so modules get them as variables.
const BUILT_INS =
  `Array, BigInt, Boolean, Error, Function, Infinity, isFinite, isNaN, JSON, Map, Math,
  Number, Object, parseFloat, parseInt, Promise, Reflect, RegExp, Set, String, Symbol, TypeError,
  Uint8Array, Uint16Array, Uint32Array, WeakMap, WeakSet`.replace(/\s+/g, '');
const readBuiltIns = new Script(`({ ${BUILT_INS} })`);

const libraries = new Map();
const compiled = new Map();

/**
 * Jest reads and compiles each module again for each test file. A script belongs to no context,
 * so one serves all the files of a worker, and each of them still gets modules of its own.
 */
module.exports = class extends BackstageRuntime {
  transformFile(filename, options) {
    if (!filename.includes('/node_modules/'))
      return super.transformFile(filename, options);
    const key = `${this._config.id} ${options?.isInternalModule} ${filename}`;
    if (!libraries.has(key))
      libraries.set(key, super.transformFile(filename, options));
    return libraries.get(key);
  }

  createScriptFromCode(source, filename) {
    const context = this._environment.getVmContext();
    // A shebang must come first.
    if (!context || source.startsWith('#!'))
      return super.createScriptFromCode(source, filename);

    const key = `${this._config.id} ${filename}`;
    if (compiled.get(key)?.source !== source) {
      const parameters = this.constructInjectedModuleParameters();
      const script = new Script(
        `({ ${BUILT_INS} }) => (function (${parameters}) {\n${source}\n})`,
        { filename, lineOffset: -1 },
      );
      compiled.set(key, { source, script });
    }
    this.builtIns ??= readBuiltIns.runInContext(context);
    return compiled.get(key).script.runInContext(context)(this.builtIns);
  }
};
