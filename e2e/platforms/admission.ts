// Other people's admission, for the namespaces that a test labels.
import type { V1Pod } from '@kubernetes/client-node';
import { callCluster, claimPort, pki } from 'lab';
import { randomUUID } from 'node:crypto';
import { once } from 'node:events';
import { readFileSync } from 'node:fs';
import { createServer } from 'node:https';
import { json } from 'node:stream/consumers';
import { test as base } from '../support/fixtures.ts';

const api = '/apis/admissionregistration.k8s.io/v1';

interface Admission {
  /** Give these to a namespace. */
  labels: Record<string, string>;
  /** Changes each new pod there in place. */
  mutate(change: (pod: V1Pod) => void): Promise<void>;
  /** Refuses a new pod or debug container there unless the CEL holds. */
  demand(expression: string, message: string): Promise<void>;
}

export const test = base.extend<{ admission: Admission }>({
  // eslint-disable-next-line no-empty-pattern -- Playwright reads a fixture's dependencies from this pattern.
  admission: async ({}, use) => {
    const name = `platform-${randomUUID()}`;
    const labels = { 'lab.invalid/platform': name };
    const namespaceSelector = { matchLabels: labels };
    const rule = (resource: string, operation: string) => ({
      apiGroups: [''],
      apiVersions: ['v1'],
      operations: [operation],
      resources: [resource],
    });
    const undo: (() => unknown)[] = [];
    async function create(resource: string, body: object) {
      await callCluster('POST', `${api}/${resource}`, {
        metadata: { name },
        ...body,
      });
      undo.unshift(() => callCluster('DELETE', `${api}/${resource}/${name}`));
    }

    await use({
      labels,
      async mutate(change) {
        const port = claimPort();
        const [cert, key] = ['crt', 'key'].map(end =>
          readFileSync(pki(`apiserver.${end}`)),
        );
        const server = createServer(
          { cert, key },
          async (request, response) => {
            const review = await json(request);
            const { uid, object } = review.request;
            change(object);
            const patch = [
              { op: 'replace', path: '/spec', value: object.spec },
            ];
            const answer = {
              uid,
              allowed: true,
              patchType: 'JSONPatch',
              patch: Buffer.from(JSON.stringify(patch)).toString('base64'),
            };
            response.setHeader('Content-Type', 'application/json');
            response.end(
              JSON.stringify({
                ...review,
                request: undefined,
                response: answer,
              }),
            );
          },
        ).listen(port, '127.0.0.1');
        await once(server, 'listening');
        undo.push(() => server.close());
        await create('mutatingwebhookconfigurations', {
          webhooks: [
            {
              name: 'platform.lab.invalid',
              admissionReviewVersions: ['v1'],
              sideEffects: 'None',
              timeoutSeconds: 30,
              namespaceSelector,
              rules: [rule('pods', 'CREATE')],
              clientConfig: {
                url: `https://127.0.0.1:${port}`,
                caBundle: readFileSync(pki('ca.crt'), 'base64'),
              },
            },
          ],
        });
      },
      async demand(expression, message) {
        const resourceRules = [
          rule('pods', 'CREATE'),
          rule('pods/ephemeralcontainers', 'UPDATE'),
        ];
        await create('validatingadmissionpolicies', {
          spec: {
            matchConstraints: { namespaceSelector, resourceRules },
            validations: [{ expression, message }],
          },
        });
        await create('validatingadmissionpolicybindings', {
          spec: { policyName: name, validationActions: ['Deny'] },
        });
      },
    });
    for (const step of undo) await step();
  },
});
