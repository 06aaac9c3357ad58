import { randomUUID } from 'node:crypto';
import { HttpService, type Answer, type Call } from './Service';

export const username = 'system:serviceaccount:backstage:breakglass';

const kinds = [
  'Namespace',
  'ClusterRole',
  'ClusterRoleBinding',
  'ValidatingAdmissionPolicy',
  'ValidatingAdmissionPolicyBinding',
];
const resourceOf = (kind: string) =>
  `${kind.toLowerCase().replace(/y$/, 'ie')}s`;

const pathPattern =
  /^\/(?:api|apis\/[^/]+)\/v1(?:\/namespaces\/(?<namespace>[^/]+)(?=\/))?(?:\/(?<resource>[^/]+))?(?:\/(?<name>[^/]+))?(?:\/(?<subresource>[^/]+))?$/;

export interface ApiCall {
  verb: string;
  /** With its subresource, as RBAC names it: `pods/attach`. */
  resource: string;
  namespace?: string;
  name?: string;
}

export const failure = (
  status: number,
  reason: string,
  message: string,
): Answer => ({
  status,
  json: { kind: 'Status', status: 'Failure', code: status, reason, message },
});

export function parseCall(method: string, url: URL): ApiCall {
  const { namespace, resource, name, subresource } =
    pathPattern.exec(url.pathname)?.groups ?? {};
  const verbs = { GET: name ? 'get' : 'list', POST: 'create' };
  return {
    verb: verbs[method] ?? method.toLowerCase(),
    resource: subresource ? `${resource}/${subresource}` : resource,
    namespace,
    name,
  };
}

function pageOf(items: object[], query: URLSearchParams) {
  const from = Number(query.get('continue'));
  const to = from + Number(query.get('limit') ?? Infinity);
  const remainingItemCount = items.length - to;
  return {
    items: items.slice(from, to),
    metadata:
      remainingItemCount > 0 ? { continue: `${to}`, remainingItemCount } : {},
  };
}

/** Kubernetes' objects and its RBAC. Every caller is break-glass. It has no admission and no selector. */
export class ApiServer extends HttpService {
  /** Each change that a backend made, such as `create rolebindings`. */
  readonly writes: string[] = [];
  /** How many calls it has answered. */
  calls = 0;
  /** By resource. */
  private readonly objects: Record<string, object[]> = {};
  /** Each list that a backend asked for, such as `pods in shop-dev`, or `pods` for the whole cluster's. */
  readonly lists: string[] = [];

  /** The objects themselves, so a test changes the cluster by changing one. */
  list(resource: string, namespace?: string) {
    return (this.objects[resource] ?? []).filter(
      ({ metadata }) => !namespace || metadata.namespace === namespace,
    );
  }

  get(resource: string, name: string, namespace?: string) {
    return this.list(resource, namespace).find(
      ({ metadata }) => metadata.name === name,
    );
  }

  create(object) {
    const metadata = { uid: randomUUID(), ...object.metadata };
    const created = { ...object, metadata };
    (this.objects[resourceOf(object.kind)] ??= []).push(created);
    return created;
  }

  delete(object): void {
    const resource = resourceOf(object.kind);
    this.objects[resource] = this.list(resource).filter(
      other => other !== object,
    );
  }

  protected answer({ method, url, body }: Call): Answer {
    this.calls++;
    const call = parseCall(method, url);
    if (!call.resource) {
      const resources = kinds.map(kind => ({ kind, name: resourceOf(kind) }));
      return { json: { resources } };
    }
    if (call.resource === 'selfsubjectreviews')
      return { json: { status: { userInfo: { username } } } };

    if (call.verb === 'list')
      this.lists.push(
        call.namespace
          ? `${call.resource} in ${call.namespace}`
          : call.resource,
      );
    const answer =
      this.refusalOf(call) ??
      this.act(call, body.length > 0 && JSON.parse(`${body}`));
    if (method !== 'GET' && !answer.status)
      this.writes.push(`${call.verb} ${call.resource}`);
    return call.verb === 'list' && !answer.status
      ? { json: pageOf(answer.json.items, url.searchParams) }
      : answer;
  }

  protected refusalOf({ verb, resource, namespace, name }: ApiCall) {
    const allows = ({ subjects, roleRef }) =>
      subjects.some(
        subject =>
          `system:serviceaccount:${subject.namespace}:${subject.name}` ===
          username,
      ) &&
      this.get('clusterroles', roleRef.name).rules.some(
        ({ verbs, resources, resourceNames }) =>
          verbs.includes(verb) &&
          resources.includes(resource) &&
          (resourceNames?.includes(name) ?? true),
      );
    const isAllowed =
      this.list('clusterrolebindings').some(allows) ||
      (namespace && this.list('rolebindings', namespace).some(allows));
    return isAllowed
      ? undefined
      : failure(
          403,
          'Forbidden',
          `User "${username}" cannot ${verb} resource "${resource}"`,
        );
  }

  protected act({ verb, resource, namespace, name }: ApiCall, body): Answer {
    if (verb === 'list')
      return { json: { items: this.list(resource, namespace) } };
    if (verb === 'create')
      return this.get(resource, body.metadata.name, namespace)
        ? failure(409, 'AlreadyExists', `${body.metadata.name} already exists`)
        : { json: this.create(body) };

    const object = this.get(resource, name, namespace);
    if (!object) return failure(404, 'NotFound', `${name} not found`);
    if (verb === 'delete') this.delete(object);
    return { json: object };
  }
}
