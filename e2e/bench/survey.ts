import { run } from 'lab';
import { openEstate, podsEach } from '../support/estate.ts';
import { kubectl } from '../support/kubectl.ts';
import { compare, type Figure, interleave, timed } from './figures.ts';

const size = 300;

export async function survey(): Promise<Figure[]> {
  const { cluster, env, close } = await openEstate(size);
  try {
    const samples = await interleave(
      5,
      () =>
        timed(() =>
          run(['breakglass', 'survey'], { env: { ...process.env, ...env } }),
        ),
      () =>
        timed(() =>
          kubectl(
            ['get', 'namespaces,pods', '--all-namespaces', '--output=json'],
            cluster,
          ),
        ),
    );
    return [
      compare(
        `Survey of ${size} namespaces, with ${podsEach} pods each`,
        'ms',
        'kubectl get of the same',
        samples,
        { atMost: 3 },
      ),
    ];
  } finally {
    await close();
  }
}
