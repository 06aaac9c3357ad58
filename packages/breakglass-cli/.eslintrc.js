const { layered, restsOn } = require('../../.eslintrc.layers');

module.exports = require('@backstage/cli/config/eslint-factory')(__dirname, {
  ...restsOn('common', 'node'),
  ...layered(__dirname, [
    ['init'],
    ['doctor', 'manifests', 'survey', 'verify', 'sessions'],
    ['signature', 'terminal', 'cluster'],
    ['portal', 'config'],
  ]),
  // A test may drive a command.
  overrides: [
    { files: ['*.test.ts'], rules: { 'import/no-restricted-paths': 'off' } },
  ],
});
