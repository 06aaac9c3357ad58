const { layered, restsOn } = require('../../.eslintrc.layers');

module.exports = require('@backstage/cli/config/eslint-factory')(__dirname, {
  ...restsOn('common'),
  ...layered(__dirname, [
    ['audit', 'overview', 'player', 'search', 'sessionPage'],
    ['more', 'report'],
    ['request'],
    ['approvals'],
    ['glass'],
    ['evidence', 'locks', 'proof', 'terminal'],
    ['filters', 'sessions'],
    ['display'],
    ['api'],
  ]),
});
