// Bundles src/index.ts of the current directory, with its libraries, into the program that the argument names.
import { loadConfigSchema } from '@backstage/config-loader';
import { build, type Plugin } from 'esbuild';
import { chmodSync, readFileSync, writeFileSync } from 'node:fs';
import { basename, dirname, join } from 'node:path';

const program = process.argv[2];
const beside = (name: string) => join(dirname(program), name);

/** A module that reads `__filename` is a worker thread's entry, so it needs a file of its own. */
const threads: Plugin = {
  name: 'threads',
  setup({ onLoad, onResolve, initialOptions }) {
    onResolve({ filter: /\.thread\.cjs$/ }, () => ({ external: true }));
    onLoad({ filter: /\.ts$/ }, async ({ path }) => {
      const isEntry = String(initialOptions.entryPoints) === path;
      if (isEntry || !readFileSync(path, 'utf8').includes('__filename'))
        return undefined;
      const name = `${basename(path, '.ts')}.thread.cjs`;
      await bundle(path, beside(name));
      return { contents: `module.exports = require('./${name}');` };
    });
  },
};

/** Backstage would compile every config.d.ts at each start, to learn which values its logs must hide. */
const collectedSchemas: Plugin = {
  name: 'collected schemas',
  setup({ onLoad }) {
    onLoad({ filter: /config-loader\/dist\/schema\/collect\./ }, async () => {
      const { name } = JSON.parse(readFileSync('package.json', 'utf8'));
      const schema = await loadConfigSchema({ dependencies: [name] });
      const schemas = JSON.stringify(schema.serialize().schemas);
      return {
        contents: `exports.collectConfigSchemas = async () => ${schemas};`,
      };
    });
  },
};

/** As Ajv's option `code.optimize: false`. Tidying each validator costs a start more than it ever saves a test. */
const untidyValidators: Plugin = {
  name: 'untidy validators',
  setup({ onLoad }) {
    onLoad(
      { filter: /ajv\/dist\/compile\/codegen\/index\.js$/ },
      ({ path }) => ({
        contents: `${readFileSync(path, 'utf8')}\nCodeGen.prototype.optimize = () => {};`,
      }),
    );
  },
};

function bundle(entry: string, outfile: string) {
  return build({
    entryPoints: [entry],
    outfile,
    bundle: true,
    platform: 'node',
    keepNames: true,
    minifyWhitespace: true,
    lineLimit: 200,
    legalComments: 'none',
    logLevel: 'error',
    external: [
      // These find other files by their own place.
      ...['better-sqlite3', 'pg-format'],
      // It is as large as all the rest, and few tests load it.
      '@backstage/plugin-kubernetes-backend',
      // Database drivers that are named, but not installed.
      ...['mariadb', 'mysql', 'oracledb', 'sqlite3', 'tedious'],
      ...['@google-cloud/cloud-sql-connector', 'pg-query-stream'],
    ],
    plugins: [threads, collectedSchemas, untidyValidators],
  });
}

await bundle('src/index.ts', beside('main.cjs'));
writeFileSync(
  program,
  `#!/usr/bin/env node
const { enableCompileCache, flushCompileCache } = require('node:module');
enableCompileCache(__dirname + '/compile-cache');
require('./main.cjs');
// A test's portal is killed, so it would not write the cache at its exit.
flushCompileCache();
`,
);
chmodSync(program, 0o755);
