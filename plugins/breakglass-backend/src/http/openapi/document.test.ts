import { resolvePackagePath } from '@backstage/backend-plugin-api';
import {
  endReasons,
  errorStatus,
  sessionActions,
  sessionQuerySchema,
  sessionRequestSchema,
  sessionStates,
} from '@tower/plugin-breakglass-common/internal';
import { readFileSync } from 'node:fs';
import { load } from 'js-yaml';
import { settingsWith } from '../../__testUtils__/settings';
import { createRouter } from '../router';
import { viewOf } from '../view';
import { openApiDocument } from './document';

const file = load(
  readFileSync(
    resolvePackagePath('@tower/plugin-breakglass-backend', 'openapi.yaml'),
    'utf8',
  ),
);
const { paths } = file;
const { schemas } = file.components;

const fieldsOf = ({ properties }) => Object.keys(properties).sort();

describe('the OpenAPI file', () => {
  it('is what the schemas generate; "yarn openapi" brings it up to date', () => {
    expect(file).toEqual(openApiDocument());
  });

  it('closes a request to unknown fields, and leaves an answer open to new ones', () => {
    expect(schemas.SessionRequest.additionalProperties).toBe(false);
    expect(JSON.stringify(schemas.Session)).not.toContain(
      'additionalProperties',
    );
  });

  it('has the routes that the router has', () => {
    const served = createRouter({ settings: settingsWith() }).stack.flatMap(
      ({ route }) =>
        Object.keys(route?.methods ?? {}).map(
          method => `${method} ${route.path.replace(':id', '{id}')}`,
        ),
    );
    const described = Object.entries(paths).flatMap(
      ([path, { parameters, ...methods }]) =>
        Object.keys(methods).map(method => `${method} ${path}`),
    );
    expect(described.sort()).toEqual(served.sort());
  });

  it('has the fields of a request, a query and a session', () => {
    expect(fieldsOf(schemas.SessionRequest)).toEqual(
      Object.keys(sessionRequestSchema.shape).sort(),
    );
    expect(paths['/sessions'].get.parameters.map(({ name }) => name)).toEqual(
      Object.keys(sessionQuerySchema.shape),
    );
    expect(fieldsOf(schemas.Session)).toEqual(
      Object.keys(
        viewOf({ createdAt: 0, volumeAccess: true, runAs: '1:1' }, [], {
          settings: settingsWith(),
          clock: () => 0,
          appUrl: '',
        }),
      ).sort(),
    );
  });

  it('has the closed lists', () => {
    expect(schemas.Failure.properties.code.enum).toEqual(
      Object.keys(errorStatus),
    );
    expect(schemas.State.enum).toEqual(sessionStates);
    expect(schemas.Session.properties.endReason.enum).toEqual(endReasons);
    expect(schemas.Action.enum).toEqual(sessionActions);
  });
});
