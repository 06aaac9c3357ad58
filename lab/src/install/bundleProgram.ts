// Bundles src/index.ts of the current directory, with its libraries, into the program that the argument names.
import { loadConfigSchema } from '@backstage/config-loader';
import { build, type Plugin } from 'esbuild';
import { chmodSync, copyFileSync, readFileSync } from 'node:fs';
import { createRequire } from 'node:module';
import { basename, dirname, join } from 'node:path';
import { pathToFileURL } from 'node:url';

const STUBS = join(import.meta.dirname, '../../cloudStubs.cjs');
const { stubbedPackages } = createRequire(import.meta.url)(STUBS);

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

/** Few tests load it, so the other portals need not read it. */
const kubernetesPluginApart: Plugin = {
  name: 'Kubernetes plugin apart',
  setup({ onResolve }) {
    const filter = /^@backstage\/plugin-kubernetes-backend$/;
    onResolve({ filter }, async ({ path, kind }) => {
      if (kind === 'entry-point') return undefined;
      await bundle(path, beside('kubernetes.cjs'));
      return { path: './kubernetes.cjs', external: true };
    });
  },
};

/** Backstage's plugins import the clients of every cloud, and the lab is in none. */
const noOtherClouds: Plugin = {
  name: 'no other clouds',
  setup({ onResolve }) {
    onResolve({ filter: new RegExp(stubbedPackages) }, () => ({ path: STUBS }));
  },
};

/** Drops each property of a schema that has no secret in it. */
function secretsOnly(key: string, value: object): object {
  if (key !== 'properties') return value;
  return Object.fromEntries(
    Object.entries(value).filter(([, schema]) =>
      /isibility":"secret"|"\$ref"/.test(JSON.stringify(schema)),
    ),
  );
}

/** Backstage would compile every config.d.ts at each start, to learn which values its logs must hide. */
const collectedSchemas: Plugin = {
  name: 'collected schemas',
  setup({ onLoad }) {
    onLoad({ filter: /config-loader\/dist\/schema\/collect\./ }, async () => {
      const { name } = JSON.parse(readFileSync('package.json', 'utf8'));
      const schema = await loadConfigSchema({ dependencies: [name] });
      const schemas = JSON.stringify(schema.serialize().schemas, secretsOnly);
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
    define: { 'import.meta.url': JSON.stringify(pathToFileURL(outfile)) },
    minifyWhitespace: true,
    lineLimit: 200,
    legalComments: 'none',
    logLevel: 'error',
    external: [
      // These find other files by their own place.
      ...['better-sqlite3', 'pg-format'],
      '@backstage-community/plugin-rbac-backend',
      // Database drivers that are named, but not installed.
      ...['mariadb', 'mysql', 'oracledb', 'sqlite3', 'tedious'],
      ...['@google-cloud/cloud-sql-connector', 'pg-query-stream'],
    ],
    plugins: [
      threads,
      kubernetesPluginApart,
      noOtherClouds,
      collectedSchemas,
      untidyValidators,
    ],
  });
}

await bundle('src/index.ts', beside('main.cjs'));
copyFileSync(join(import.meta.dirname, 'launcher.cjs'), program);
chmodSync(program, 0o755);
