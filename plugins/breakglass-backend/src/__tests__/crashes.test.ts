import {
  databaseKinds,
  expectGone,
  expectNothingLeft,
  expectWholeRecording,
  startHarness,
  until,
} from '../__testUtils__/harness';
import { minutes } from '../clock';

// Each step has had its effect, and the backend dies just before the update that would record it.
// A row is the step, the words of that update, and how its effect shows.
const startSteps = [
  ['the header is stored', ['bucket'], { files: 2, grants: 0 }],
  ['the grant is made', ['"step":"launch"'], { grants: 1, shells: 0 }],
  ['the container is launched', ['"step":"attach"'], { shells: 1 }],
  ['the shell is attached', ['active_at'], { shells: 1 }],
];
const endSteps = [
  ['the shell is stopped', ['channel_key'], { recycled: false }],
  ['the pod is recycled', ['pod_outcome'], { recycled: true, grants: 1 }],
  [
    'the grant is deleted and the file stored',
    ['sealed'],
    { grants: 0, files: 4 },
  ],
  ['the journal is emptied', ['channel_key', 'progress'], { files: 4 }],
  ['the session is over', ['lease_until', 'delay'], { files: 4 }],
];

const effectsOf = ({ cluster, store }, id) => ({
  files: store.filesOf(id).filter(name => !name.includes('sigstore')).length,
  grants: cluster.leftovers.filter(name => /^RoleBinding/.test(name)).length,
  shells: cluster.debugContainers.length,
  recycled: cluster.writes.some(write => /delete pods|eviction/.test(write)),
});

async function crash({ backend, clock }) {
  await backend.kill();
  // Past every lease and claim that it held.
  clock.advance(1.1 * minutes);
  await backend.start();
}

async function expectAllDone(harness, shell, pid) {
  await expectWholeRecording(shell);
  await expectGone(pid);
  const types = await until(async () => {
    const all = (await harness.owner.events(shell.id)).map(({ type }) => type);
    expect(all).toContain('takeover');
    return all;
  });
  const once = ['start', 'activate', 'end', 'seal', 'finish'];
  expect(types.filter(type => once.includes(type))).toEqual(once);
  expect(harness.cluster.debugContainers).toHaveLength(1);
  await expectNothingLeft(harness);
}

const database = databaseKinds.at(-1);

describe.each(['copy', 'live'])(
  'a backend that is killed leaves nothing of a %s session undone',
  mode => {
    it.each(startSteps)('once %s', async (_step, words, effects) => {
      const harness = await startHarness({ database });
      const { backend, owner } = harness;
      const { id } = await owner.ask({ mode });

      const frozen = backend.freezeBefore('update', id, ...words);
      owner.start(id).catch(() => {});
      await frozen;
      expect(effectsOf(harness, id)).toMatchObject(effects);
      await crash(harness);

      const shell = await owner.attach(id);
      const pid = await shell.leaveProcess();
      await owner.end(id);
      await expectAllDone(harness, shell, pid);
    });

    it.each(endSteps)('once %s', async (_step, words, effects) => {
      const harness = await startHarness({ database });
      const { backend, owner } = harness;
      const shell = await owner.openShell({ mode });
      const pid = await shell.leaveProcess();

      const frozen = backend.freezeBefore('update', shell.id, ...words);
      owner.post(`/sessions/${shell.id}/end`).catch(() => {});
      await frozen;
      expect(effectsOf(harness, shell.id)).toMatchObject(effects);
      await crash(harness);

      await expectAllDone(harness, shell, pid);
    });
  },
);
