import { exportQuerySchema } from '@tower/plugin-breakglass-common/internal';
import { z } from 'zod';
import { components, type ComponentName } from './components';
import { operations, type Answer, type Operation } from './operations';

type JsonSchema = z.core.JSONSchema.BaseSchema;

const ref = (kind: string, name: string) => ({
  $ref: `#/components/${kind}/${name}`,
});

/** What openapi.yaml holds. */
export function openApiDocument() {
  const paths: Record<string, Record<string, object>> = {};
  for (const operation of operations) {
    const { path, method } = operation;
    paths[path] ??= path.includes('{id}')
      ? { parameters: [ref('parameters', 'id')] }
      : {};
    paths[path][method] = describeOperation(operation);
  }
  return {
    openapi: '3.1.0',
    info: {
      title: 'Break-glass',
      version: '1',
      description: 'The WebSockets are described in docs/reference/api.md.',
      license: { name: 'Apache-2.0', identifier: 'Apache-2.0' },
    },
    servers: [{ url: '/api/breakglass' }],
    security: [{ backstageUser: [] }],
    paths,
    components: {
      securitySchemes: {
        backstageUser: { type: 'http', scheme: 'bearer', bearerFormat: 'JWT' },
      },
      parameters: {
        quarter: queryParameter('quarter', exportQuerySchema.shape.quarter),
        id: {
          name: 'id',
          in: 'path',
          required: true,
          schema: { type: 'string', format: 'uuid' },
        },
      },
      responses: {
        Session: describeAnswer({
          description: 'The session',
          json: 'Session',
        }),
        Failure: describeAnswer({
          description: "Backstage's error body",
          json: 'ErrorBody',
        }),
      },
      schemas: componentSchemas(),
    },
  };
}

function describeOperation({
  id,
  summary,
  query,
  headers = [],
  body,
  responses,
}: Operation) {
  const parameters = [
    ...Object.entries(query?.shape ?? {}).map(([name, field]) =>
      name === 'quarter'
        ? ref('parameters', name)
        : queryParameter(name, field),
    ),
    ...headers.map(name => ({
      name,
      in: 'header',
      schema: { type: 'string' },
    })),
  ];
  const answers = Object.entries(responses).map(([status, answer]) => [
    status,
    answer === 'Session' ? ref('responses', answer) : describeAnswer(answer),
  ]);
  return {
    operationId: id,
    summary,
    ...(parameters.length > 0 && { parameters }),
    ...(body && {
      requestBody: {
        // A missing body is read as an empty object.
        required: !components[body].safeParse({}).success,
        content: jsonContent(body),
      },
    }),
    responses: {
      ...Object.fromEntries(answers),
      default: ref('responses', 'Failure'),
    },
  };
}

function describeAnswer({ description, json, file }: Answer) {
  const content = {
    ...(json && jsonContent(json)),
    ...(file && { [file]: {} }),
  };
  return json || file ? { description, content } : { description };
}

function jsonContent(name: ComponentName) {
  return { 'application/json': { schema: ref('schemas', name) } };
}

/** A query is all text, so OpenAPI describes what a parameter is parsed into. */
function queryParameter(name: string, field: z.ZodType) {
  const { $schema, description, ...schema } = z.toJSONSchema(field, {
    io: 'output',
    override: dropNoise,
  });
  return {
    name,
    in: 'query',
    ...(description && { description }),
    ...(!field.safeParse(undefined).success && { required: true }),
    ...(schema.type === 'array' && { explode: false }),
    schema,
  };
}

/** As input, where only a strict object refuses unknown fields. A later release may add fields to an answer. */
function componentSchemas(): Record<string, JsonSchema> {
  const registry = z.registry<{ id: string }>();
  for (const [id, schema] of Object.entries(components))
    registry.add(schema, { id });
  const { schemas } = z.toJSONSchema(registry, {
    io: 'input',
    uri: id => ref('schemas', id).$ref,
    override: dropNoise,
  });
  return Object.fromEntries(
    Object.entries(schemas).map(([name, { $schema, $id, ...schema }]) => [
      name,
      schema,
    ]),
  );
}

/** zod bounds every integer by JavaScript's range, and spells out each format as a pattern. */
function dropNoise({ jsonSchema }: { jsonSchema: JsonSchema }): void {
  if (jsonSchema.minimum === Number.MIN_SAFE_INTEGER) delete jsonSchema.minimum;
  if (jsonSchema.maximum === Number.MAX_SAFE_INTEGER) delete jsonSchema.maximum;
  if (jsonSchema.format) delete jsonSchema.pattern;
}
