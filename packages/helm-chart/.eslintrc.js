const { restsOn } = require('../../.eslintrc.layers');

module.exports = require('@backstage/cli/config/eslint-factory')(
  __dirname,
  restsOn('node'),
);
