import { errorOf } from '@tower/plugin-breakglass-common/internal';
import { withoutFieldNames } from './fieldNames';

it.each([
  [
    'malformed',
    'target: you cannot lock yourself.',
    'You cannot lock yourself.',
  ],
  [
    'malformed',
    'target: is required; reason: must say why.',
    'The name is required. The reason must say why.',
  ],
  ['locked', 'Locked; note: call me', 'Locked; note: call me'],
])(
  'a %s answer "%s" reaches the user as "%s"',
  async (code, message, shown) => {
    const response = { json: async () => ({ error: { code, message } }) };
    expect(await errorOf(response, withoutFieldNames)).toMatchObject({
      code,
      message: shown,
    });
  },
);
