// Backstage's settings for jest, changed so that a test file loads its libraries sooner.
const backstageConfig = require('@backstage/cli/config/jest');
const { stubbedPackages } = require('./cloudStubs.cjs');

const JAVASCRIPT = '\\.(mjs|cjs|js)$';

// Backstage's mocks import a thousand modules of these clients, and no test calls one.
const STUBBED = `${stubbedPackages}|^testcontainers$`;

module.exports = backstageConfig.then(config => ({
  ...config,
  // It bounds only a failure. On a busy machine, a test that computes can pass the default of 5 s.
  testTimeout: 60_000,
  projects: config.projects.map(project => {
    const [transformer, options] = project.transform[JAVASCRIPT];
    return {
      ...project,
      runtime: require.resolve('./jest.runtime.cjs'),
      moduleNameMapper: {
        ...project.moduleNameMapper,
        [STUBBED]: require.resolve('./cloudStubs.cjs'),
      },
      transform: {
        ...project.transform,
        // Only libraries are JavaScript. By default their source maps are inline, and most of what is compiled.
        [JAVASCRIPT]: [transformer, { ...options, sourceMaps: true }],
      },
    };
  }),
}));
