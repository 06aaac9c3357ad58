// What lets several backends share jest's process. Import it before the plugin.
import diagnostics from 'node:diagnostics_channel';

// A real thread would compile the transcriber afresh for each backend, so its module runs on this one.
jest.mock('node:worker_threads', () => {
  const { EventEmitter } = jest.requireActual('node:events');
  class Worker extends EventEmitter {
    private readonly inside = new EventEmitter();

    constructor(file, { workerData }) {
      super();
      const parentPort = Object.assign(this.inside, {
        postMessage: answer => this.emit('message', answer),
      });
      jest.isolateModules(() => {
        Object.assign(jest.requireMock('node:worker_threads'), {
          workerData,
          parentPort,
        });
        jest.requireActual(file);
      });
    }

    postMessage(question) {
      setImmediate(() => this.inside.emit('message', question));
    }

    unref() {}

    async terminate() {
      this.emit('exit');
    }
  }
  return { ...jest.requireActual('node:worker_threads'), Worker };
});

/**
 * The plugin takes the terminal's upgrades on every server of its process, which here would be
 * the other backends' too. This shows the backend that `start` makes only its own server.
 */
export async function withOwnServer(start) {
  const channel = diagnostics.channel('net.server.socket');
  const { subscribe } = diagnostics;
  let listener;
  const spy = jest
    .spyOn(diagnostics, 'subscribe')
    .mockImplementation((name, given) =>
      name === channel.name ? (listener = given) : subscribe(name, given),
    );
  const backend = await start().finally(() => spy.mockRestore());
  const port = backend.server.port();
  const ownOnly = message =>
    message.socket.localPort === port && listener(message);
  channel.subscribe(ownOnly);
  return {
    port,
    stop: () => backend.stop().finally(() => channel.unsubscribe(ownOnly)),
  };
}
