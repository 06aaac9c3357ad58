import { randomUUID } from 'node:crypto';
import { writeFileSync } from 'node:fs';
import { run } from 'lab';
import { expect, test } from '../support/fixtures.ts';
import { Client, ownerOf, requestFor } from './Client.ts';
import { shellOf } from './Terminal.ts';

const mc = (...args) => run(['mc', ...args]);

test('a recording is called locked only when the bucket says so, and Flight needs a lock', async ({
  newPortal,
  newApp,
}) => {
  const [name, secretKey] = [randomUUID().slice(0, 18), randomUUID()];
  async function letKey(...more) {
    const Action = [
      's3:PutObject',
      's3:GetObject',
      's3:GetObjectVersion',
      ...more,
    ];
    const Statement = [
      { Effect: 'Allow', Action, Resource: [`arn:aws:s3:::${name}/*`] },
    ];
    const file = test.info().outputPath('policy.json');
    writeFileSync(file, JSON.stringify({ Version: '2012-10-17', Statement }));
    await mc('admin', 'policy', 'create', 'lab', name, file);
  }
  await mc('mb', '--with-versioning', `lab/${name}`);
  await letKey('s3:GetObjectRetention');
  await mc('admin', 'user', 'add', 'lab', name, secretKey);
  await mc('admin', 'policy', 'attach', 'lab', name, '--user', name);

  const recordings = { bucket: name, accessKey: name, secretKey };
  const portal = await newPortal({
    config: { glidepath: { breakglass: { recordings } } },
  });
  const app = await newApp({ portal });
  const prod = await app.addNamespace({
    environment: 'prod',
    labels: { 'hangar.io/tier': 'flight' },
  });
  const owner = ownerOf(app);
  async function approved(tier) {
    const place = tier === 'flight' && {
      namespace: prod.name,
      pod: prod.pods[0],
    };
    const { id } = await owner.post(
      '/sessions',
      requestFor(app, { mode: 'live', restart: false, ...place }),
    );
    if (place)
      await new Client(app.teammate, portal).post(`/sessions/${id}/approve`);
    return id;
  }
  async function recordingOn(tier) {
    const { id } = await shellOf(owner, await approved(tier));
    return (await owner.end(id)).recording;
  }
  async function expectNoFlight() {
    expect(
      await owner.refusal(
        'POST',
        `/sessions/${await approved('flight')}/start`,
      ),
    ).toMatchObject({
      code: 'not-configured',
      message: expect.stringContaining('does not lock what it stores'),
    });
  }

  await test.step('versioned, with no lock', async () => {
    await expectNoFlight();
    expect((await recordingOn('ground')).lock).toBe('none');
  });

  await test.step('with a key that cannot tell', async () => {
    await letKey();
    expect((await recordingOn('flight')).lock).toBe('unconfirmed');
  });

  await test.step('with object lock, and no default retention', async () => {
    await letKey('s3:GetObjectRetention');
    await mc('rb', '--force', `lab/${name}`);
    await mc('mb', '--with-lock', `lab/${name}`);
    await expectNoFlight();
  });

  await test.step('locked for less time than the portal keeps it', async () => {
    await mc(
      'retention',
      'set',
      '--default',
      'governance',
      '30d',
      `lab/${name}`,
    );
    const { lock, lockedUntil } = await recordingOn('flight');
    expect(lock).toBe('confirmed');
    expect((Date.parse(lockedUntil) - Date.now()) / 86_400_000).toBeCloseTo(
      30,
      1,
    );
  });
});
