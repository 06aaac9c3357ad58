import { samplePods } from '../../testing';
import {
  app,
  asApp,
  base,
  besideApp,
  besideHeld,
  copyOf,
  held,
  installer,
  locked,
  name,
  seeing,
} from './__testUtils__/expected';

it('runs the init steps of a running copy, which goes by its own name', () => {
  const { initContainers, containers } = copyOf(samplePods.stateful, {
    hold: false,
  }).spec;
  expect(initContainers).toEqual(samplePods.stateful.spec.initContainers);
  expect(containers[0].env).toEqual(samplePods.stateful.spec.containers[0].env);
});

it("leaves out a mesh's containers, unless one is the target", () => {
  expect(copyOf(samplePods.meshed, { hold: false }).spec).toEqual({
    ...base,
    containers: [app, besideApp],
  });
  expect(
    copyOf(samplePods.meshed, seeing, { container: 'istio-proxy' }).spec
      .containers,
  ).toEqual([installer, { ...held, name: 'istio-proxy' }, besideHeld]);
});

it("keeps a sidecar's startup probe and hook, unless a mesh's proxy would have to answer them", () => {
  const handler = { httpGet: { path: '/app-health/db/startupz', port: 15020 } };
  const bare = { ...app, name: 'db', restartPolicy: 'Always' };
  const sidecar = {
    ...bare,
    startupProbe: handler,
    lifecycle: { postStart: handler },
  };
  const copied = ({ spec, ...pod }) =>
    copyOf(
      { ...pod, spec: { ...spec, initContainers: [sidecar] } },
      { hold: false },
    ).spec.initContainers;
  expect(copied(samplePods.plain)).toEqual([sidecar]);
  expect(copied(samplePods.meshed)).toEqual([bare]);
});

it("runs a held app as the shell's user, and with process control leaves its root as writable as it was", () => {
  const contextsOf = (pod, terms) =>
    copyOf(pod, { ...seeing, ...terms })
      .spec.containers.slice(1)
      .map(({ securityContext }) => securityContext);
  expect(contextsOf(samplePods.plain, { runAs: '1234:5678' })).toEqual([
    asApp,
    asApp,
  ]);
  expect(contextsOf(samplePods.plain, { processControl: true })).toEqual([
    { ...locked, readOnlyRootFilesystem: false },
    locked,
  ]);
  expect(contextsOf(samplePods.restricted, { processControl: true })).toEqual([
    asApp,
    asApp,
  ]);
});
