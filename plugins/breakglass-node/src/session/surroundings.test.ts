import { termsOf } from '@tower/plugin-breakglass-common/internal';
import {
  buildCopy,
  buildEphemeralContainer,
  defaultUserIn,
  planSession,
} from '../internal';
import { launchOf, samplePods } from '../testing';

const { plain } = samplePods;
const inRange = range =>
  defaultUserIn({
    metadata: { annotations: { 'openshift.io/sa.scc.uid-range': range } },
  });

describe("in a namespace with OpenShift's range of users", () => {
  it.each([
    ['1000650000/10000', 1000659999],
    ['1000650000-1000659999', 1000659999],
    ['5000/1', 5000],
    ['0/1', 65532],
    ['many', 65532],
    [undefined, 65532],
  ])('%s gives the user %d', (range, uid) => {
    expect(inRange(range)).toEqual({ uid, gid: 65532 });
  });

  it("no container has the debug image's own user", () => {
    const root = {
      ...plain,
      spec: {
        ...plain.spec,
        securityContext: { runAsUser: 0 },
        containers: [{ name: 'app', image: 'app' }],
      },
    };
    const launch = terms => ({
      ...launchOf(),
      terms: termsOf(terms),
      defaultUser: inRange('5000/100'),
    });
    const containers = [
      ...buildCopy(root, launch({})).spec.containers,
      ...buildCopy(root, launch({ processAccess: true })).spec.containers,
      buildEphemeralContainer(root, launch({ mode: 'live' })),
    ];
    expect(containers.map(each => each.securityContext.runAsUser)).toEqual(
      Array(5).fill(5099),
    );
    const { terms, ...surroundings } = launch({ processAccess: true });
    expect(
      planSession(root, 'app', terms, surroundings).notices,
    ).toContainEqual(expect.stringContaining('run as 5099:65532'));
  });
});

describe("a copy's configured labels", () => {
  const labels = {
    team: 'shop',
    cost: '7',
    app: 'web',
    'hangar.io/breakglass-egress': 'all',
  };
  const pod = { ...plain, metadata: { ...plain.metadata, labels } };
  function carried(...selectors) {
    const copyLabels = {
      keys: [
        'team',
        'cost',
        'absent',
        'constructor',
        'hangar.io/breakglass-egress',
      ],
      selecting: selectors.map(selector => ({
        kind: 'Service',
        name: 'web',
        selector,
      })),
    };
    const copy = buildCopy(pod, {
      ...launchOf(),
      terms: termsOf({}),
      copyLabels,
    });
    expect(copy.metadata.labels['hangar.io/breakglass-egress']).toBe('none');
    return {
      keys: Object.keys(copy.metadata.labels).filter(key => !key.includes('/')),
      notices: planSession(pod, 'app', termsOf({}), { copyLabels }).notices,
    };
  }
  const has = (operator, values?) => ({
    matchExpressions: [{ key: 'team', operator, values }],
  });

  it.each([
    [{}],
    [{ matchLabels: { team: 'shop', app: 'web' } }],
    [has('In', ['other'])],
  ])('are carried beside the selector %j', selector => {
    expect(carried(selector)).toEqual({ keys: ['team', 'cost'], notices: [] });
  });

  it.each([
    ['team', { matchLabels: { team: 'shop' } }],
    ['team', has('Exists')],
    // The copy would slip out from under a default deny.
    ['team', has('NotIn', ['shop'])],
    ['cost', { matchLabels: { team: 'shop', cost: '7' } }],
  ])(
    'lack %s beside the selector %j, and the form says so',
    (key, selector) => {
      expect(carried(selector)).toEqual({
        keys: ['team', 'cost'].filter(each => each !== key),
        notices: [expect.stringContaining(`label ${key}, because Service web`)],
      });
    },
  );
});
