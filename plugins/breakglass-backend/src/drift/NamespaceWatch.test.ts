import { eachDatabase, openStore } from '../__testUtils__/databases';
import { settingsWith } from '../__testUtils__/settings';
import { NamespaceWatch } from './NamespaceWatch';
import { SnapshotStore } from './SnapshotStore';

const flight = { tier: 'flight' };
const ground = { tier: 'ground' };

describe.each(eachDatabase)(
  'on %s, with two backends, a namespace',
  database => {
    let lab;
    beforeAll(async () => {
      lab = await openStore(database);
    });

    /** Gives it each set of marks in turn, and answers what was told. */
    async function told(...steps) {
      await lab.db('audit_events').delete();
      await lab.db('namespace_guards').delete();
      let namespace;
      const cluster = {
        name: 'lab',
        approval: 'portal',
        namespaces: async () => [namespace],
      };
      const deps = {
        ...lab,
        snapshots: new SnapshotStore(lab),
        settings: settingsWith(),
        clusters: { all: [cluster] },
      };
      const watches = [new NamespaceWatch(deps), new NamespaceWatch(deps)];
      for (const { owner, ...marks } of [...steps, steps.at(-1)]) {
        const labels = Object.entries({
          app: 'shop',
          env: 'prod',
          ...marks,
        }).map(([key, value]) => [`hangar.io/${key}`, value]);
        namespace = {
          metadata: {
            name: 'shop',
            labels: Object.fromEntries(labels),
            annotations: { [deps.settings.labels.owner]: owner },
          },
        };
        lab.time.now += 60_000;
        await Promise.all(watches.map(watch => watch.lookIfDue()));
      }
      const events = await lab
        .db('audit_events')
        .where({ type: 'drift' })
        .pluck('details');
      return events.flatMap(details => JSON.parse(details).problems);
    }

    it.each([
      ['from Flight to Ground', flight, ground],
      [
        'from the cluster level to portal',
        { approval: 'cluster' },
        { approval: 'portal' },
      ],
      ['from the step-up level to portal', { approval: 'step-up' }, {}],
      [
        'labelled hangar.io/ephemeral-env=true',
        ground,
        { ...ground, 'ephemeral-env': 'true' },
      ],
      ['opens it to exec', flight, { ...flight, env: '' }],
      ['no longer pins its owner to team', { owner: 'team' }, {}],
    ])(
      'is told of once, as %s, and not for the way back',
      async (words, before, after) => {
        expect(await told(before, after)).toEqual([
          expect.stringContaining(words),
        ]);
        expect(await told(after, before)).toEqual([]);
      },
    );

    it('cannot be lowered unseen while it is no app', async () => {
      const away = { ...flight, app: '' };
      expect((await told(flight, away, ground)).at(-1)).toContain('to Ground');
    });
  },
);
