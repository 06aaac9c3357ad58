import { catalogSelectorOf, shows } from './catalogSelector';

const pod = {
  metadata: { labels: { app: 'shop', tier: 'web', 'example.com/team': 'a' } },
};
const selects = text =>
  shows(
    catalogSelectorOf({
      metadata: {
        name: 'shop',
        annotations: { 'backstage.io/kubernetes-label-selector': text },
      },
    }),
    pod,
  );

it.each([
  'app=shop',
  ' app == shop , tier != db ',
  'app in (ledger, shop),tier notin (db),example.com/team',
  '!canary',
])('%j selects the pod', text => expect(selects(text)).toBe(true));

it.each(['app=ledger', 'app=shop,canary', 'app notin (shop)', '!app'])(
  '%j does not',
  text => expect(selects(text)).toBe(false),
);

it.each([
  'app=shop,',
  '!app=ledger',
  'app in shop',
  'app: shop',
  ',',
  `${'app,'.repeat(1000)}app`,
])('one that cannot be read selects nothing (%#)', text =>
  expect(selects(text)).toBe(false),
);
