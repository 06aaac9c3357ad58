import {
  defaultLabelKeys,
  identityOf,
  labels,
  renderManifests,
} from '@tower/plugin-breakglass-node/internal';
import { connect } from 'node:net';
import { WebSocketServer } from 'ws';
import { image } from '../settings';
import {
  ApiServer,
  failure,
  parseCall,
  username,
  type ApiCall,
} from './ApiServer';
import { DebugContainer } from './DebugContainer';
import type { Answer } from './Service';

const tiers = { 'shop-dev': 'ground', 'shop-prod': 'flight' };

/**
 * A cluster with break-glass's rendered roles and policies, and a node that runs debug containers.
 * `shop-dev` is Ground and `shop-prod` is Flight. Each has the pods `web-1` and `web-2`.
 */
export class FakeCluster extends ApiServer {
  /** What the kernel refuses to the debug containers that start from now on. */
  nodeLacks: 'listener' | undefined;
  /** Every debug container that was ever started, by its pod. */
  private readonly containers = new Map<object, DebugContainer[]>();
  private readonly sockets = new WebSocketServer({ noServer: true });
  private replacements = 0;
  /** The pods whose containers wait to be started. */
  private held: object[] | undefined;

  constructor() {
    super();
    const keys = defaultLabelKeys;
    const identity = identityOf(username);
    renderManifests({ identity, image, keys, groundCluster: false })
      .flatMap(({ objects }) => objects)
      .forEach(object => this.create(structuredClone(object)));
    for (const [name, tier] of Object.entries(tiers)) {
      const marks = { [keys.app]: 'shop', [keys.env]: name, [keys.tier]: tier };
      this.create({ kind: 'Namespace', metadata: { name, labels: marks } });
      for (const pod of ['web-1', 'web-2']) this.create(webPod(name, pod));
    }
    this.server.on('upgrade', (request, socket, head) =>
      this.attach(request, socket, head),
    );
  }

  /** The grants and copies that are in the cluster. */
  get leftovers(): string[] {
    return [...this.list('rolebindings'), ...this.list('pods')]
      .filter(({ metadata }) => metadata.labels?.[labels.session])
      .map(({ kind, metadata }) => `${kind} ${metadata.name}`);
  }

  get debugContainers(): DebugContainer[] {
    return [...this.containers.values()].flat();
  }

  podNames(namespace = 'shop-dev'): string[] {
    return this.list('pods', namespace).map(({ metadata }) => metadata.name);
  }

  /** No container starts until the function that this answers is called. */
  holdContainers(): () => void {
    const held = (this.held = []);
    return () => {
      this.held = undefined;
      held.forEach(pod => this.run(pod));
    };
  }

  override create(object) {
    const created = super.create(object);
    if (created.kind === 'Pod') this.run(created);
    return created;
  }

  /** A pod stays until its containers have stopped, and its controller replaces it at once. */
  override delete(object): void {
    if (object.kind !== 'Pod') {
      super.delete(object);
      return;
    }
    const { metadata } = object;
    if (metadata.deletionTimestamp) return;
    metadata.deletionTimestamp = new Date().toISOString();
    if (metadata.ownerReferences?.some(({ controller }) => controller))
      this.create(webPod(metadata.namespace, `web-new-${++this.replacements}`));
    void Promise.all(this.containers.get(object).map(each => each.stop())).then(
      () => super.delete(object),
    );
  }

  protected override act(call: ApiCall, body): Answer {
    const { verb, resource, namespace, name } = call;
    if (!resource.startsWith('pods') || !name || verb === 'get')
      return super.act(call, body);
    const pod = this.get('pods', name, namespace);
    if (!pod) return failure(404, 'NotFound', `pods "${name}" not found`);

    if (resource === 'pods/ephemeralcontainers') {
      const present = pod.spec.ephemeralContainers ?? [];
      const added = body.spec.ephemeralContainers.filter(
        container => !present.some(other => other.name === container.name),
      );
      pod.spec.ephemeralContainers = [...present, ...added];
      this.run(pod);
    } else if (verb === 'patch') {
      const { metadata } = pod;
      metadata.annotations = {
        ...metadata.annotations,
        ...body.metadata.annotations,
      };
    } else this.delete(pod);
    return { json: pod };
  }

  /** Starts each of a pod's debug containers that has not been started. The app's own only seem to run. */
  private run(pod): void {
    const { containers, ephemeralContainers = [] } = pod.spec;
    const started = this.containers.get(pod) ?? [];
    this.containers.set(pod, started);
    if (this.held) {
      this.held.push(pod);
      pod.status ??= { phase: 'Pending' };
      return;
    }
    const containerOf = spec =>
      started.find(each => each.spec.name === spec.name);
    for (const spec of [...containers, ...ephemeralContainers])
      if (spec.image === image && !containerOf(spec))
        started.push(new DebugContainer(spec, this.nodeLacks));

    const statusOf = spec =>
      containerOf(spec)?.status ?? {
        name: spec.name,
        containerID: `fake://${pod.metadata.uid}`,
        restartCount: 0,
        state: { running: {} },
      };
    pod.status = {
      phase: 'Running',
      conditions: [{ type: 'Ready', status: 'True' }],
      get containerStatuses() {
        return containers.map(statusOf);
      },
      get ephemeralContainerStatuses() {
        return ephemeralContainers.map(statusOf);
      },
    };
  }

  private attach(request, socket, head): void {
    const url = new URL(request.url, 'http://localhost');
    const call = parseCall('GET', url);
    socket.on('error', () => {});
    if (call.resource === 'pods/portforward' && !this.refusalOf(call)) {
      this.sockets.handleUpgrade(request, socket, head, webSocket =>
        portForward(webSocket, Number(url.searchParams.get('ports'))),
      );
      return;
    }
    const container = this.containers
      .get(this.get('pods', call.name, call.namespace))
      ?.find(({ spec }) => spec.name === url.searchParams.get('container'));
    const refusal =
      this.refusalOf(call) ??
      (!container?.isRunning &&
        failure(400, 'BadRequest', 'the container is not running'));
    if (refusal)
      socket.end(
        `HTTP/1.1 ${refusal.status} Refused\r\n\r\n${JSON.stringify(refusal.json)}`,
      );
    else
      this.sockets.handleUpgrade(request, socket, head, webSocket =>
        container.attach(webSocket, url.searchParams),
      );
  }
}

/** Every pod's loopback is this machine's. Each of the two streams begins with the port. */
function portForward(webSocket, port: number): void {
  const server = connect(port, '127.0.0.1')
    .on('data', data => {
      server.pause();
      webSocket.send(Buffer.concat([Buffer.of(0), data]), () =>
        server.resume(),
      );
    })
    .on('error', () => {})
    .on('close', () => webSocket.close());
  for (const stream of [0, 1])
    webSocket.send(Buffer.of(stream, port % 256, port >> 8));
  webSocket
    .on('message', message => server.write(message.subarray(1)))
    .on('error', () => {})
    .on('close', () => server.destroy());
}

export function webPod(namespace: string, name: string) {
  const controller = { kind: 'ReplicaSet', name: 'web', uid: namespace };
  return {
    kind: 'Pod',
    metadata: {
      name,
      namespace,
      ownerReferences: [{ ...controller, controller: true }],
    },
    spec: {
      nodeName: 'node-1',
      securityContext: { runAsUser: 1234, runAsGroup: 5678 },
      containers: [{ name: 'web', image: 'registry.example/web:1' }],
    },
  };
}
