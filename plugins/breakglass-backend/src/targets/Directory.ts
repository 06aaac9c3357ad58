import type { AuthService } from '@backstage/backend-plugin-api';
import {
  RELATION_CHILD_OF,
  RELATION_MEMBER_OF,
  RELATION_OWNED_BY,
  RELATION_PARENT_OF,
  parseEntityRef,
  stringifyEntityRef,
  type Entity,
  type UserEntity,
} from '@backstage/catalog-model';
import type { CatalogService } from '@backstage/plugin-catalog-node';
import {
  BreakglassError,
  displayName,
  messageOf,
  personOf,
} from '@tower/plugin-breakglass-common/internal';
import { seconds, within } from '../clock';
import type { Settings } from '../settings';
import { closureOf } from './closure';

export interface Person {
  ref: string;
  /** Their own ref and their groups'. */
  refs: string[];
  isAdmin: boolean;
  isResponder: boolean;
  isAuditor: boolean;
  /** In `glassGroups`. It counts only on an app that they own. */
  isGlassBreaker: boolean;
  /** Their groups' parents were left out of `refs`, which a refusal should say. */
  hasDirectGroupsOnly: boolean;
}

export interface App {
  ref: string;
  owners: string[];
  entity: Entity;
}

/** The full, lower-case form of a ref, or undefined if it is not one. */
export function normalRef(
  ref: string,
  defaultKind: string,
  defaultNamespace = 'default',
): string | undefined {
  try {
    return stringifyEntityRef(
      parseEntityRef(ref.trim(), { defaultKind, defaultNamespace }),
    );
  } catch {
    return undefined;
  }
}

interface DirectoryDeps {
  catalog: CatalogService;
  auth: AuthService;
  groups: Pick<
    Settings,
    `${'admin' | 'responder' | 'auditor' | 'glass'}Groups` | 'ownership'
  >;
}

/** A filter travels in the address, which has room for about this many refs. */
const refsInAFilter = 50;

/** People and apps as the catalog has them now. A token's claims would outlast a person's leaving their group. */
export class Directory {
  constructor(private readonly deps: DirectoryDeps) {}

  async person(userRef: string): Promise<Person> {
    const ref = userRef.toLowerCase();
    const user = await this.ask(options =>
      this.deps.catalog.getEntityByRef(ref, options),
    );
    const [person] = await this.peopleOf([ref], [user]);
    return person;
  }

  /** In the order given. */
  async people(refs: string[]): Promise<Person[]> {
    if (refs.length === 0) return [];
    const { items } = await this.ask(options =>
      this.deps.catalog.getEntitiesByRefs({ entityRefs: refs }, options),
    );
    return this.peopleOf(refs, items);
  }

  /** A person with these groups, whatever the catalog says. */
  memberOf(ref: string, groupRefs: string[]): Person {
    const refs = [ref, ...groupRefs.map(group => group.toLowerCase())];
    const isIn = (groups: string[]) =>
      groups.some(group => refs.includes(group));
    return {
      ref,
      refs,
      isAdmin: isIn(this.deps.groups.adminGroups),
      isResponder: isIn(this.deps.groups.responderGroups),
      isAuditor: isIn(this.deps.groups.auditorGroups),
      isGlassBreaker: isIn(this.deps.groups.glassGroups),
      hasDirectGroupsOnly: this.deps.groups.ownership === 'direct',
    };
  }

  /** Everyone with an owner's rights on an app with these owners, unless a namespace pins another. */
  async ownersAndAdmins(owners: string[]): Promise<Person[]> {
    const named = [...owners, ...this.deps.groups.adminGroups];
    const withChildren = await this.groupsAround(named, RELATION_PARENT_OF);
    const refs = withChildren(named);
    const users = new Map<string, Entity>();
    for (let at = 0; at < refs.length; at += refsInAFilter)
      for (const user of await this.members(refs.slice(at, at + refsInAFilter)))
        users.set(stringifyEntityRef(user), user);
    return this.peopleOf([...users.keys()], [...users.values()]);
  }

  /** What the identity provider should call this user. `field` is `email`, `name` or an annotation's key. */
  async providerName(ref: string, field: string): Promise<string> {
    const user = (await this.ask(options =>
      this.deps.catalog.getEntityByRef(ref, options),
    )) as UserEntity | undefined;
    const fields: Record<string, string | undefined> = {
      ...user?.metadata.annotations,
      email: user?.spec?.profile?.email,
      name: user?.metadata.name,
    };
    const name = personOf(fields[field]);
    if (name) return name;
    throw new BreakglassError(
      'not-allowed',
      `The catalog has no usable ${field} for ${displayName(ref)}, so a sign-in cannot be matched to you. Have it added, in ASCII with no space or semicolon.`,
    );
  }

  async has(ref: string): Promise<boolean> {
    return (
      (await this.ask(options =>
        this.deps.catalog.getEntityByRef(ref, options),
      )) !== undefined
    );
  }

  async app(entityRef: string): Promise<App> {
    const ref = normalRef(entityRef, 'component') ?? entityRef;
    const entity = await this.ask(options =>
      this.deps.catalog.getEntityByRef(ref, options),
    );
    if (!entity)
      throw new BreakglassError(
        'not-found',
        `The catalog has no app ${displayName(ref)}.`,
      );
    return appOf(entity);
  }

  /** Every component, or those with these annotations. Of each entity, only its name, annotations and relations are read. */
  async components(annotations: Record<string, string> = {}): Promise<App[]> {
    const filter: Record<string, string> = { kind: 'component' };
    for (const [key, value] of Object.entries(annotations))
      filter[`metadata.annotations.${key}`] = value;
    const fields = [
      ...['kind', 'metadata.namespace', 'metadata.name'],
      ...['metadata.annotations', 'relations'],
    ];
    const { items } = await this.ask(options =>
      this.deps.catalog.getEntities({ filter, fields }, options),
    );
    return items.map(appOf);
  }

  /** An app that has left the catalog is absent: nobody owns it. */
  async owners(entityRefs: string[]): Promise<Map<string, string[]>> {
    if (entityRefs.length === 0) return new Map();
    const { items } = await this.ask(options =>
      this.deps.catalog.getEntitiesByRefs(
        { entityRefs: [...new Set(entityRefs)] },
        options,
      ),
    );
    return new Map(
      items.flatMap(entity =>
        entity
          ? [[stringifyEntityRef(entity), related(entity, RELATION_OWNED_BY)]]
          : [],
      ),
    );
  }

  async ownedBy(person: Person): Promise<string[]> {
    const filter = { [`relations.${RELATION_OWNED_BY}`]: person.refs };
    const fields = ['kind', 'metadata.namespace', 'metadata.name'];
    const { items } = await this.ask(options =>
      this.deps.catalog.getEntities({ filter, fields }, options),
    );
    return items.map(stringifyEntityRef);
  }

  /** The direct members of these groups, and any user who is named among them. */
  private async members(refs: string[]): Promise<Entity[]> {
    const users = refs
      .map(ref => parseEntityRef(ref))
      .filter(({ kind }) => kind === 'user');
    const filter: Record<string, string | string[]>[] = [
      { kind: 'user', [`relations.${RELATION_MEMBER_OF}`]: refs },
      ...users.map(({ namespace, name }) => ({
        kind: 'user',
        'metadata.namespace': namespace,
        'metadata.name': name,
      })),
    ];
    const { items } = await this.ask(options =>
      this.deps.catalog.getEntities({ filter }, options),
    );
    return items;
  }

  private async peopleOf(
    refs: string[],
    users: (Entity | undefined)[],
  ): Promise<Person[]> {
    const direct = refs.map((_, at) => related(users[at], RELATION_MEMBER_OF));
    const withParents = await this.groupsAround(
      direct.flat(),
      RELATION_CHILD_OF,
    );
    return refs.map((ref, at) => this.memberOf(ref, withParents(direct[at])));
  }

  /** Answers a function that adds, to any of these groups, those that the relation leads to. Unless ownership is nested, it adds none. */
  private groupsAround(groups: string[], relation: string) {
    return closureOf(groups, async entityRefs => {
      if (this.deps.groups.ownership === 'direct') return [];
      const { items } = await this.ask(options =>
        this.deps.catalog.getEntitiesByRefs(
          { entityRefs, fields: ['relations'] },
          options,
        ),
      );
      return items.map(group => related(group, relation));
    });
  }

  private async ask<T>(
    call: (
      options: Parameters<CatalogService['getEntityByRef']>[1],
    ) => Promise<T>,
  ): Promise<T> {
    try {
      const credentials = await this.deps.auth.getOwnServiceCredentials();
      return await within(10 * seconds, call({ credentials }));
    } catch (error) {
      throw new BreakglassError(
        'portal-unavailable',
        `The catalog did not answer: ${messageOf(error)}`,
      );
    }
  }
}

function appOf(entity: Entity): App {
  const owners = related(entity, RELATION_OWNED_BY);
  return { ref: stringifyEntityRef(entity), owners, entity };
}

function related(entity: Entity | undefined, type: string): string[] {
  return (entity?.relations ?? [])
    .filter(relation => relation.type === type)
    .map(({ targetRef }) => targetRef.toLowerCase());
}
