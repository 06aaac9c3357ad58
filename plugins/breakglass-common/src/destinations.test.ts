import { destinationsSchema } from './destinations';
import { previewRequestSchema } from './request';

it.each([
  ['db:5432', 'db:5432'],
  [' DB.Shop.svc:5432\n', 'db.shop.svc:5432'],
  ['_srv.10-0-0-1.example:65535', '_srv.10-0-0-1.example:65535'],
  ['10.0.0.7:1', '10.0.0.7:1'],
  ['[FD00::7]:443', '[fd00::7]:443'],
])('reads the destination %j', (typed, read) => {
  expect(destinationsSchema.parse([typed])).toEqual([read]);
});

it.each([
  ...['db', 'db:', ':5432', 'db:0', 'db:65536', 'db:080', 'db:1-9', 'db:http'],
  ...['https://db:443', 'user@db:1', '*.shop:1', 'db.:1', 'a..b:1', '-a:1'],
  ...['127.1:80', '0x7f000001:80', '2130706433:80', '010.0.0.1:80'],
  ...['fd00::7:443', '[fe80::1%eth0]:1', '[db]:1', '10.0.0.0/8:1'],
  ...['a:1,b:2', 'a;mode=live:1', 'dｂ:1', 'a\nb:1', `${'a'.repeat(64)}:1`],
])('refuses the destination %j', typed => {
  expect(() => destinationsSchema.parse([typed])).toThrow('must be host:port');
});

it('takes eight destinations, and not nine', () => {
  const some = length => Array.from({ length }, (_, n) => `db:${n + 1}`);
  expect(destinationsSchema.parse(some(8))).toHaveLength(8);
  expect(() => destinationsSchema.parse(some(9))).toThrow('at most 8');
});

it('refuses process control without process access', () => {
  const request = {
    entityRef: 'component:default/shop',
    cluster: 'lab',
    namespace: 'shop',
    pod: 'web-1',
    processControl: true,
  };
  expect(() => previewRequestSchema.parse(request)).toThrow(
    'needs processAccess too',
  );
  expect(
    previewRequestSchema.parse({ ...request, processAccess: true }),
  ).toMatchObject(request);
});
