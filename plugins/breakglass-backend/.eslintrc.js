const { layered, restsOn } = require('../../.eslintrc.layers');

const homes = {
  cluster: '@kubernetes/*',
  bucket: '@aws-sdk/*',
  anchor: '@sigstore/*',
};

/** Each owns a table or two, and is alone in knowing their columns. */
const stores = [
  'src/database/*',
  'src/**/*Store.ts',
  'src/anchor/{Anchor,TrustedKeys}.ts',
  'src/audit/{AuditChain,AuditLog,Shipper}.ts',
  'src/bucket/Documents.ts',
  'src/recording/Journal.ts',
  'src/search/{SearchIndex,fullText}.ts',
  'src/sessions/{conditions,rows,visibility}.ts',
];

const config = require('@backstage/cli/config/eslint-factory')(__dirname, {
  ...restsOn('common', 'node'),
  ...layered(__dirname, [
    ['wiring'],
    ['http', 'registry'],
    ['actions'],
    ['runner'],
    ['evidence', 'search', 'notifications', 'drift'],
    ['survey'],
    ['sessions'],
    ['targets', 'terminal'],
    ['recording', 'audit'],
    ['cluster', 'bucket', 'anchor'],
    ['database'],
  ]),
  restrictedSrcSyntax: [
    {
      selector:
        "CallExpression > MemberExpression.callee[property.name='transaction']",
      message:
        'Use transaction() from database/connection.ts, which a frozen backend cannot hold open.',
    },
  ],
  overrides: [undefined, ...Object.keys(homes)].map(folder => ({
    files: [folder ? `src/${folder}/**` : 'src/**'],
    excludedFiles: ['*.test.ts'],
    rules: {
      '@typescript-eslint/no-restricted-imports': [
        'error',
        {
          patterns: Object.entries(homes)
            .filter(([home]) => home !== folder)
            .map(([home, library]) => ({
              group: [library],
              message: `Only src/${home} imports it.`,
            })),
        },
      ],
    },
  })),
});

config.overrides.push({
  files: ['src/**'],
  excludedFiles: [...stores, '**/*.test.ts', 'src/**/__*__/**'],
  rules: {
    'no-restricted-syntax': [
      ...config.rules['no-restricted-syntax'],
      {
        selector:
          'CallExpression:matches([callee.name=/^(db|trx)$/], [callee.property.name=/^(db|raw|where.*)$/])',
        message: 'Only a store queries a table. Give the store a method.',
      },
    ],
  },
});

module.exports = config;
