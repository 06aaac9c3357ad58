// Backstage's settings for jest, with a runtime that compiles each library once for all test files.
const backstageConfig = require('@backstage/cli/config/jest');

module.exports = backstageConfig.then(config => ({
  ...config,
  projects: config.projects.map(project => ({
    ...project,
    runtime: require.resolve('./jest.runtime.cjs'),
  })),
}));
