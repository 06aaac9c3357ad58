import { defaultLabelKeys } from '@tower/plugin-breakglass-node/internal';
import { membershipOf, labelCommand } from './membership';

const labelled = { 'hangar.io/app': 'shop', 'hangar.io/env': 'dev' };
const membership = (entityRef, annotations = {}, labels = labelled) =>
  membershipOf(
    { metadata: { labels, annotations } },
    entityRef,
    defaultLabelKeys,
  );
const pod = labels => ({ metadata: { labels } });

describe('a namespace', () => {
  it('belongs to the component that its label names, and to no other', () => {
    expect(membership('component:default/shop').environment).toBe('dev');
    expect(membership('component:default/ledger')).toBeUndefined();
    expect(membership('component:elsewhere/shop')).toBeUndefined();
  });

  it('needs both labels', () => {
    expect(
      membership('component:default/shop', {}, { 'hangar.io/app': 'shop' }),
    ).toBeUndefined();
  });

  it('belongs to the entity that its annotation names instead', () => {
    const annotations = { 'hangar.io/entity': 'Component:Retail/Shop' };
    expect(membership('component:retail/shop', annotations)).toBeDefined();
    expect(membership('component:default/shop', annotations)).toBeUndefined();
  });

  it('that is shared gives each component only the pods that name it', () => {
    const { includes } = membership('component:default/cart', {
      'hangar.io/shared': 'true',
    });
    expect(
      [
        { 'backstage.io/kubernetes-id': 'cart' },
        { 'backstage.io/kubernetes-id': 'shop' },
        {},
      ]
        .map(pod)
        .map(includes),
    ).toEqual([true, false, false]);
  });

  it('offers no copy as a target', () => {
    expect(
      [{}, { 'hangar.io/breakglass-copy': 'true' }]
        .map(pod)
        .map(membership('component:default/shop').includes),
    ).toEqual([true, false]);
  });

  it.each([
    'team-shop',
    'group:team-shop',
    'GROUP:Default/Team-Shop',
    ' team-shop ',
  ])('pins the same owner as %j', owner => {
    expect(
      membership('component:default/shop', { 'hangar.io/owner': owner })
        .pinnedOwner,
    ).toBe('group:default/team-shop');
  });

  it('stays pinned, to nobody, when its pin is no ref', () => {
    expect(
      membership('component:default/shop', { 'hangar.io/owner': '' })
        .pinnedOwner,
    ).toBe('""');
  });
});

it('the label command also annotates for a component outside the default namespace', () => {
  expect(labelCommand('component:retail/shop', defaultLabelKeys)).toBe(
    'kubectl label namespace NAMESPACE hangar.io/app=shop hangar.io/env=ENVIRONMENT && kubectl annotate namespace NAMESPACE hangar.io/entity=component:retail/shop',
  );
});
