import type { Pod } from '../cluster/Cluster';
import {
  catalogSelectorOf,
  looksIn,
  shows,
  type CatalogSelector,
  type Place,
} from '../targets/catalogSelector';
import type { App } from '../targets/Directory';

type Entry = { app: App; selector: CatalogSelector };

/** The catalog's components, found by the pods and namespaces that their Kubernetes annotations point to. */
export class ComponentIndex {
  private readonly byRef: Map<string, App>;
  /** Under a label that each selected pod must have, so that a pod is not tried against the whole catalog. */
  private readonly entries = new Map<string, Entry[]>();

  constructor(apps: App[]) {
    this.byRef = new Map(apps.map(app => [app.ref, app]));
    for (const app of apps) {
      const selector = catalogSelectorOf(app.entity);
      const needed = selector.requirements?.find(
        each => each.operator === 'In',
      );
      const keys = needed?.values?.map(value => `${needed.key}=${value}`);
      for (const key of [...(keys ?? ['*']), selector.namespace ?? []].flat()) {
        if (!this.entries.has(key)) this.entries.set(key, []);
        this.entries.get(key)!.push({ app, selector });
      }
    }
  }

  get(ref: string): App | undefined {
    return this.byRef.get(ref);
  }

  showing(pod: Pod, place: Place): App[] {
    const labels = Object.entries(pod.metadata?.labels ?? {});
    return this.under(['*', ...labels.map(pair => pair.join('='))], place)
      .filter(({ selector }) => shows(selector, pod))
      .map(({ app }) => app);
  }

  naming(place: Place): App[] {
    return this.under([place.namespace], place).map(({ app }) => app);
  }

  private under(keys: string[], place: Place): Entry[] {
    return keys
      .flatMap(key => this.entries.get(key) ?? [])
      .filter(({ selector }) => looksIn(selector, place));
  }
}
