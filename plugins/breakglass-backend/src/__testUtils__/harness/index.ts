// The real plugin and the real supervisor, among fakes. Tests reach the plugin only as its users do.
import { Backend } from './Backend';
import { createWorld, type Options } from './world';

export {
  expectGone,
  expectNothingLeft,
  expectWholeRecording,
} from './aftermath';
export { databaseKinds, describeOnPostgres } from './Database';
export { Terminal } from './Terminal';
export { until } from './until';

jest.setTimeout(180_000);

const cleanups: (() => Promise<void>)[] = [];
afterEach(() => Promise.all(cleanups.splice(0).map(cleanUp => cleanUp())));

// A supervisor that nobody listens to takes two seconds to go, for which the next test need not wait.
const stopping: Promise<void>[] = [];
afterAll(() => Promise.all(stopping));

/** One backend and its world, which last until the test ends. */
export async function startHarness(options: Options = {}) {
  const world = await createWorld(options);
  const backends: Backend[] = [];
  cleanups.push(async () => {
    const { cluster, store, rekor, webhook, database } = world;
    await Promise.all(backends.map(backend => backend.close()));
    stopping.push(...cluster.debugContainers.map(each => each.stop()));
    [cluster, store, rekor, webhook, database].forEach(each => each.close());
  });

  /** A further replica, which needs PostgreSQL. */
  function addBackend(): Promise<Backend> {
    backends.push(new Backend(world));
    return backends.at(-1).start();
  }

  const backend = await addBackend();
  const [owner, admin] = [backend.as('owner'), backend.as('admin')];
  return { ...world, backend, addBackend, owner, admin };
}
