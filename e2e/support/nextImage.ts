import { run } from 'lab';

const images = (...args: string[]) =>
  run(['ctr', '--namespace', 'k8s.io', 'images', ...args]);

/** The debug image under another name, which the policies take for another image. */
export async function tagNextImage() {
  const before = process.env.LAB_DEBUG_IMAGE ?? '';
  const after = before.replace('@', '-next@');
  await images('tag', '--force', before, after);
  return { before, after, untag: () => images('rm', after) };
}
