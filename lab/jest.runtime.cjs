const { Script } = require('node:vm');
const BackstageRuntime = require('@backstage/cli-module-test-jest/config/jestCachingModuleLoader');

const compiled = new Map();

/**
 * Jest compiles each module again for each test file. A script belongs to no context, so
 * one serves all the files of a worker, and each of them still gets modules of its own.
 */
module.exports = class extends BackstageRuntime {
  createScriptFromCode(source, filename) {
    const context = this._environment.getVmContext();
    // A dynamic import is tied to one test file's runtime, and a shebang must come first.
    if (!context || source.includes('import(') || source.startsWith('#!'))
      return super.createScriptFromCode(source, filename);

    if (compiled.get(filename)?.source !== source) {
      const parameters = this.constructInjectedModuleParameters();
      const script = new Script(`(function (${parameters}) {\n${source}\n})`, {
        filename,
        lineOffset: -1,
      });
      compiled.set(filename, { source, script });
    }
    return compiled.get(filename).script.runInContext(context);
  }
};
