import { runInNewContext } from 'node:vm';
import { noteHandled } from './garbage';

const MiB = 1024 * 1024;

it('frees the buffers of what was handled, and leaves no collector for other code', () => {
  const held = () => process.memoryUsage().arrayBuffers / MiB;
  noteHandled(2 * MiB);
  const before = held();
  // Too little for V8 to collect by itself.
  for (let at = 0; at < 24; at++) Buffer.allocUnsafeSlow(MiB);
  // The first finds them, and the second waits until another thread has freed them.
  noteHandled(2 * MiB);
  noteHandled(2 * MiB);
  expect(held() - before).toBeLessThan(12);
  expect(runInNewContext('typeof gc')).toBe('undefined');
});
