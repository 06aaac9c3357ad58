import { listedPod } from './listedPod';
import { summarize } from './podStatus';

const exit = (at: string) => ({
  terminated: { exitCode: 1, finishedAt: new Date(at) },
});

it.each([
  { containerStatuses: [{ state: exit('2027-01-02T10:01:00Z') }] },
  { containerStatuses: [{ lastState: exit('2027-01-02T10:02:00Z') }] },
  { initContainerStatuses: [{ state: exit('2027-01-02T10:03:00Z') }] },
])('a pod from a plain list has the summary of a parsed one: %j', status => {
  const pod = {
    metadata: { name: 'web', creationTimestamp: new Date('2027-01-02') },
    status,
  };
  expect(listedPod(JSON.parse(JSON.stringify(pod))).summary).toEqual(
    summarize(pod),
  );
});
