import { randomBytes } from 'node:crypto';
import { mkdirSync, rmSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import {
  addLocation,
  catalogDirectory,
  catalogUrl,
  fetchToken,
  waitForEntities,
  waitForNoRelations,
} from 'lab';
import { dump } from 'js-yaml';
import {
  createNamespace,
  emptyNamespacesOf,
  type NamespaceOptions,
  type TestNamespace,
} from './namespace.ts';
import { labPortal, type Portal } from './portal.ts';

export interface Account {
  name: string;
  ref: string;
  token: string;
}

export interface AppOptions extends NamespaceOptions {
  portal?: Portal;
  /** For a cluster that must know it beforehand. By default it is random. */
  name?: string;
  /** The text of its `cicd.yaml`. Without it there is no such file. */
  cicd?: string;
  /** How many more owners it has, for sessions side by side. */
  crowd?: number;
  /** Added to its component's metadata. */
  metadata?(name: string): object;
}

export interface TestApp {
  name: string;
  entityRef: string;
  groupRef: string;
  portal: Portal;
  /** Both are in the owning group. */
  owner: Account;
  teammate: Account;
  crowd: Account[];
  /** In `admins`, and not in the owning group. */
  admin: Account;
  /** Its first namespace, that namespace's pods, and the first of them. */
  namespace: string;
  pods: string[];
  pod: string;
  addNamespace(
    options: NamespaceOptions & { environment: string },
  ): Promise<TestNamespace>;
  setCicd(text: string): void;
  /** Takes the owner and the teammate out of the owning group, and waits for the catalog to know. */
  emptyTeam(): Promise<void>;
  remove(): Promise<void>;
}

export async function signInAccount(
  name: string,
  portal: Portal = labPortal,
): Promise<Account> {
  return {
    name,
    ref: `user:default/${name}`,
    token: await fetchToken(portal.url, name),
  };
}

function entitiesOf(app: string, members: string[], inTeam = true) {
  const entity = (kind: string, name: string, spec: object) => ({
    apiVersion: 'backstage.io/v1alpha1',
    kind,
    metadata: { name },
    spec,
  });
  const user = (name: string, memberOf: string[]) =>
    entity('User', name, {
      profile: { email: `${name}@example.com` },
      memberOf,
    });
  const team = `team-${app}`;
  return [
    entity('Component', app, {
      type: 'service',
      lifecycle: 'production',
      owner: team,
    }),
    entity('Group', team, { type: 'team', children: [] }),
    ...members.map(member => user(`${app}-${member}`, inTeam ? [team] : [])),
    user(`${app}-admin`, ['admins']),
  ];
}

/** A component, its people and a namespace that no other test knows of. */
export async function createApp({
  portal = labPortal,
  name = `app-${randomBytes(4).toString('hex')}`,
  cicd,
  crowd: crowdSize = 0,
  metadata,
  ...firstNamespace
}: AppOptions = {}): Promise<TestApp> {
  const directory = join(catalogDirectory, name);
  const members = [
    'owner',
    'teammate',
    ...Array.from({ length: crowdSize }, (_, index) => `member-${index}`),
  ];
  const entities = entitiesOf(name, members);
  Object.assign(entities[0].metadata, metadata?.(name));
  const setCicd = (text: string) =>
    writeFileSync(join(directory, 'cicd.yaml'), text);
  const publish = (all: object[]) =>
    writeFileSync(
      join(directory, 'catalog-info.yaml'),
      all.map(entity => dump(entity, { skipInvalid: true })).join('---\n'),
    );

  mkdirSync(directory);
  publish(entities);
  if (cicd !== undefined) setCicd(cicd);
  const removeLocation = await addLocation(
    portal.url,
    `${catalogUrl}/${name}/catalog-info.yaml`,
  );

  const remove = async () => {
    await emptyNamespacesOf(name);
    // A test's own portal may be stopped or frozen, and its catalog goes with it anyway.
    if (portal === labPortal) await removeLocation();
    rmSync(directory, { recursive: true, force: true });
  };

  try {
    const refs = entities.map(
      entity => `${entity.kind.toLowerCase()}:default/${entity.metadata.name}`,
    );
    const [namespace] = await Promise.all([
      createNamespace(name, firstNamespace),
      waitForEntities(portal.url, refs),
    ]);
    const accounts: Account[] = [];
    // The provider keeps only so many sign-ins under way.
    for (const roles = ['admin', ...members]; roles.length > 0;) {
      const some = roles.splice(0, 25).map(role => `${name}-${role}`);
      accounts.push(
        ...(await Promise.all(some.map(each => signInAccount(each, portal)))),
      );
    }
    const [admin, owner, teammate, ...crowd] = accounts;
    return {
      name,
      entityRef: `component:default/${name}`,
      groupRef: `group:default/team-${name}`,
      portal,
      owner,
      teammate,
      crowd,
      admin,
      namespace: namespace.name,
      pods: namespace.pods,
      pod: namespace.pods[0],
      addNamespace: options => createNamespace(name, options),
      setCicd,
      async emptyTeam() {
        publish(entitiesOf(name, members, false));
        await waitForNoRelations(portal.url, [owner.ref, teammate.ref]);
      },
      remove,
    };
  } catch (error) {
    await remove();
    throw error;
  }
}
