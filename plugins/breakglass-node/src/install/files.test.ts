import { toYaml } from './files';

it.each(['no', 'on', 'Y', '017', '1_000', '0b1_0', '1e3', '+.5', '2026-1-1'])(
  'quotes %s, which Kubernetes would not read as text',
  name => {
    expect(toYaml([{ name }])).toBe(`---\nname: '${name}'\n`);
  },
);

it('leaves a plain name, a quantity and a number unquoted', () => {
  expect(toYaml([{ name: 'shop', memory: '64Mi', port: 80 }])).toBe(
    '---\nname: shop\nmemory: 64Mi\nport: 80\n',
  );
});
