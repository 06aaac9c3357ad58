#!/usr/bin/env node
// Runs main.cjs from V8's code cache. Node's own cache has none of the functions that are compiled on first use.
const {
  existsSync,
  readFileSync,
  renameSync,
  writeFileSync,
} = require('node:fs');
const { wrap } = require('node:module');
const { join } = require('node:path');
const { constants, Script } = require('node:vm');

const filename = join(__dirname, 'main.cjs');
const cache = `${filename}.cache`;
const cachedData = existsSync(cache) ? readFileSync(cache) : undefined;
const script = new Script(wrap(readFileSync(filename, 'utf8')), {
  filename,
  cachedData,
  importModuleDynamically: constants.USE_MAIN_CONTEXT_DEFAULT_LOADER,
});

function save() {
  writeFileSync(`${cache}.${process.pid}`, script.createCachedData());
  renameSync(`${cache}.${process.pid}`, cache);
}
if (!cachedData) {
  process.on('exit', save);
  // A portal is killed, so it has no exit. By now it has started.
  setTimeout(save, 30_000).unref();
}

script.runInThisContext()(exports, require, module, filename, __dirname);
