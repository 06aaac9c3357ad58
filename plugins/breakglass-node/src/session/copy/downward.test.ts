import { samplePods } from '../../testing';
import { app, copyOf, name, resources, seeing } from './__testUtils__/expected';

it("shows the app the original's labels and annotations", () => {
  const { metadata, spec } = copyOf(samplePods.downward, seeing);
  expect(spec.containers[1].env).toEqual([
    { name: 'APP', value: 'web' },
    { name: 'NOTE', value: 'costs $$(APP)' },
    ...samplePods.downward.spec.containers[0].env.slice(2),
  ]);
  const [, key] =
    spec.volumes[0].downwardAPI.items[0].fieldRef.fieldPath.split("'");
  expect(metadata.annotations[key]).toBe('app="web"\ntier="front"');
});

it("gives a held app the original's resources in its variables and files, also another container's", () => {
  const of = (resource, more) => ({ resourceFieldRef: { resource, ...more } });
  const spec = {
    containers: [
      {
        ...app,
        resources: { requests: { cpu: '250m' }, limits: { memory: '1Gi' } },
        env: [
          of('requests.cpu', { divisor: '0' }),
          of('requests.cpu', { divisor: '1m' }),
          of('limits.memory', { divisor: '1Mi' }),
          of('limits.memory', { containerName: 'other' }),
          of('limits.cpu'),
        ].map(valueFrom => ({ name: 'X', valueFrom })),
        volumeMounts: [{ name: 'info', mountPath: '/info' }],
      },
      { name: 'other', resources: { limits: { memory: '1k' } } },
    ],
    volumes: [
      {
        name: 'info',
        downwardAPI: {
          items: [
            { path: 'm', ...of('limits.memory', { containerName: 'app' }) },
          ],
        },
      },
    ],
  };
  const pod = { ...samplePods.plain, spec };
  expect(
    copyOf(pod, seeing).spec.containers[1].env.map(({ value }) => value),
  ).toEqual(['1', '250', '1024', '1000', undefined]);
  const copy = copyOf(pod, { volumeAccess: true });
  const [, key] =
    copy.spec.volumes[0].downwardAPI.items[0].fieldRef.fieldPath.split("'");
  expect(copy.metadata.annotations[key]).toBe(`${2 ** 30}`);
});
