// Compares each plugin package's report.api.md with what its root exports, or with --update rewrites it. Run tsc first.
import {
  Extractor,
  ExtractorConfig,
  ExtractorLogLevel,
  CompilerState,
} from '@microsoft/api-extractor';
import { mkdirSync, readdirSync, readFileSync, writeFileSync } from 'node:fs';
import { inCheckout, inLab } from '../paths.ts';
import { sortUnions } from './sortUnions.ts';

const update = process.argv.includes('--update');
const packages = readdirSync(inCheckout('plugins'));
const entryOf = (name: string) =>
  inCheckout('dist-types/plugins', name, 'src/index.d.ts');
// The packages' own manifests lead to sources, and the extractor reads only declarations.
const declarations = inCheckout('dist-types/plugins/*/src');
const paths = {
  '@tower/plugin-*/internal': [`${declarations}/internal.d.ts`],
};
const ignored = { logLevel: ExtractorLogLevel.None };

function configOf(name: string): ExtractorConfig {
  const projectFolder = inCheckout('plugins', name);
  const reportFolder = inLab('api-reports', name);
  mkdirSync(reportFolder, { recursive: true });
  return ExtractorConfig.prepare({
    configObjectFullPath: undefined,
    packageJsonFullPath: `${projectFolder}/package.json`,
    configObject: {
      projectFolder,
      mainEntryPointFilePath: entryOf(name),
      newlineKind: 'lf',
      compiler: {
        overrideTsconfig: {
          files: packages.map(entryOf),
          compilerOptions: {
            module: 'preserve',
            target: 'es2023',
            strict: true,
            skipLibCheck: true,
            types: [],
            paths,
          },
        },
      },
      apiReport: {
        enabled: true,
        reportFileName: 'report',
        reportFolder,
        reportTempFolder: reportFolder,
      },
      messages: {
        extractorMessageReporting: {
          default: { logLevel: ExtractorLogLevel.Error },
          // Whatever a root exports is public.
          'ae-missing-release-tag': ignored,
          'ae-undocumented': ignored,
        },
      },
    },
  });
}

const configs = packages.map(configOf);
const compilerState = CompilerState.create(configs[0]);
for (const config of configs) {
  const { succeeded } = Extractor.invoke(config, {
    compilerState,
    localBuild: true,
  });
  const [{ fileName }] = config.reportConfigs;
  const report = readFileSync(
    `${config.reportFolder}/${fileName}`,
    'utf8',
  ).replace(/(?<=```ts\n).*(?=```)/s, sortUnions);
  const committed = `${config.projectFolder}/${fileName}`;
  if (!succeeded) {
    process.exitCode = 1;
  } else if (update) {
    writeFileSync(committed, report);
  } else if (readFileSync(committed, 'utf8') !== report) {
    console.error(
      `${committed} is out of date. If the change is meant, run: yarn api-reports`,
    );
    process.exitCode = 1;
  }
}
