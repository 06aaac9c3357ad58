import { termsOf } from '@tower/plugin-breakglass-common/internal';
import { Command } from 'commander';
import { portalUrlOf } from '../portal/reach';
import { ask, requestOf, withAskOptions } from './ask';
import { parseForward } from './forward';

const asked = line =>
  requestOf(
    'shop',
    withAskOptions(new Command())
      .parse(['--reason', 'Orders fail with a 503', ...line.split(' ')], {
        from: 'user',
      })
      .opts(),
  );

it('asks for the least by default, and has a flag for each term', () => {
  expect(termsOf(asked('--env dev'))).toEqual(termsOf({}));
  expect(
    termsOf(
      asked(
        '--live --no-restart --process-control --volume-access --run-as 1:2 --network pod -d a:1,b:2 -d c:3 --downloads --forwarding --minutes 30',
      ),
    ),
  ).toEqual({
    mode: 'live',
    hold: false,
    restart: false,
    processAccess: true,
    processControl: true,
    volumeAccess: true,
    runAs: '1:2',
    network: 'pod',
    destinations: ['a:1', 'b:2', 'c:3'],
    downloads: true,
    forwarding: true,
    minutes: 30,
  });
});

it.each([
  ['--reason short', '--reason must be 10 to 2000 characters.'],
  ['--forwarding', '--forwarding needs --destination too.'],
  ['--run-as 1:1', '--run-as needs --process-access or --volume-access too.'],
  ['-d db', '--destination must be host:port'],
])('%s is refused by the name of its flag', (line, message) =>
  expect(() => asked(line)).toThrow(message),
);

it.each([
  ['8080:DB:5432', 8080, 'db:5432'],
  ['localhost:6060', 6060, 'localhost:6060'],
  ['0:[fd00::7]:443', 0, '[fd00::7]:443'],
  ['10.0.0.7:80', 80, '10.0.0.7:80'],
])('%s is a forward', (text, port, destination) =>
  expect(parseForward(text)).toEqual([{ port, destination }]),
);

it.each(['6060', '8080:80', '70000:db:1', 'db:0'])('%s is no forward', text =>
  expect(() => parseForward(text)).toThrow('LOCAL_PORT:HOST:PORT'),
);

it.each([
  ['portal.example', 'https://portal.example'],
  ['http://localhost:7007/', 'http://localhost:7007'],
  [
    'https://a.example/tower/breakglass/sessions/1?x',
    'https://a.example/tower',
  ],
  ['https://a.example/api/breakglass', 'https://a.example'],
])('the portal %s is %s', (typed, url) => expect(portalUrlOf(typed)).toBe(url));

it('asks nobody after a Ctrl-C that came while it looked for the pod', async () => {
  const interrupt = new AbortController();
  const client = {
    request: jest.fn(),
    async targets() {
      interrupt.abort(new Error('Interrupted.'));
      return { environments: [{ pods: [{ name: 'web' }] }], unreachable: [] };
    },
  };
  const flags = { reason: 'Orders fail with a 503', hold: true, restart: true };
  await expect(ask(client, 'shop', flags, interrupt.signal)).rejects.toThrow(
    'Interrupted.',
  );
  expect(client.request).not.toHaveBeenCalled();
});
