import { generateKeyPairSync } from 'node:crypto';
import { mkdtempSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { dirname, join } from 'node:path';
import { settingsWith } from './__testUtils__/settings';

describe('settings', () => {
  it("default to the product's clocks and limits", () => {
    expect(settingsWith()).toMatchObject({
      adminGroups: ['group:default/admins'],
      responderGroups: [],
      glassGroups: [],
      ownership: 'direct',
      groundClusters: [],
      clocks: {
        request: 1_800_000,
        approval: 600_000,
        grantMargin: 900_000,
        idle: 600_000,
        disconnect: 120_000,
        takeover: 15_000,
        ticket: 30_000,
      },
      limits: {
        bodyBytes: 32_768,
        frameBytes: 65_536,
        terminalSize: 1000,
        recordingBytes: 268_435_456,
        sessionsPerPerson: 1,
        requestsPerMinute: 60,
        callsPerMinute: 600,
        pageSize: 200,
      },
    });
  });

  it.each([['90s'], ['PT1M30S'], [{ minutes: 1, seconds: 30 }]])(
    'read the duration %j',
    idle => {
      expect(settingsWith({ clocks: { idle } }).clocks.idle).toBe(90_000);
    },
  );

  it('read the anchor key from a file, and name one that is missing', () => {
    const { privateKey } = generateKeyPairSync('ec', { namedCurve: 'P-256' });
    const key = privateKey.export({ type: 'pkcs8', format: 'pem' });
    const keyFile = join(mkdtempSync(join(tmpdir(), 'anchor-')), 'anchor.pem');
    writeFileSync(keyFile, key);
    expect(
      settingsWith({ anchor: { keyFile } }).anchor.key.equals(privateKey),
    ).toBe(true);
    expect(() => settingsWith({ anchor: { keyFile, key } })).toThrow(
      'not both',
    );
    rmSync(dirname(keyFile), { recursive: true });
    expect(() => settingsWith({ anchor: { keyFile } })).toThrow(
      /anchor.keyFile: ENOENT/,
    );
  });

  it('read a group however it is written', () => {
    expect(
      settingsWith({ adminGroups: ['SRE', 'group:sre', 'Group:Default/SRE'] })
        .adminGroups,
    ).toEqual(Array(3).fill('group:default/sre'));
  });

  const team = { group: 'team', url: 'https://chat.example', format: 'slack' };
  it.each([
    [
      { limits: { sessionsPerPerson: 4 } },
      'sessionsPerPerson: must be at most 3',
    ],
    [
      { groupWebhooks: [team, { ...team, group: 'Group:Default/Team' }] },
      'must name each group once',
    ],
    [
      { groupWebhooks: [{ ...team, format: 'json' }] },
      'groupWebhooks.0: needs a secret',
    ],
  ])('refuse %j', (given, why) => {
    expect(() => settingsWith(given)).toThrow(why);
    expect(() =>
      settingsWith({ limits: { sessionsPerPerson: 3 }, groupWebhooks: [team] }),
    ).not.toThrow();
  });

  it("take the store's keys from the environment, and config before that", () => {
    const env = {
      TOWER_BREAKGLASS_MINIO_ACCESS_KEY: 'from-env',
      TOWER_BREAKGLASS_MINIO_SECRET_KEY: 'secret',
    };
    expect(
      settingsWith({ recordings: { accessKey: 'from-config' } }, env)
        .recordings,
    ).toEqual({
      bucket: 'tower-breakglass-v2',
      legacyBucket: 'tower-breakglass',
      retentionDays: 365,
      region: 'us-east-1',
      credentials: { accessKeyId: 'from-config', secretAccessKey: 'secret' },
    });
  });

  it.each([
    [{ image: 'registry.example/debug:1' }, /breakglass\.image: .*tag/],
    [{ clocks: { idle: '11m' } }, /clocks\.idle: can only be shortened/],
    [{ clocks: { idle: 'soon' } }, /clocks\.idle: /],
    [{ clocks: { idle: 30 } }, /clocks\.idle: must be a duration/],
    [{ limits: { recordingBytes: 5e9 } }, /recordingBytes: must be at most/],
    [{ limits: { terminalSize: 4001 } }, /terminalSize: must be at most 4000/],
    [
      { argocd: { baseUrl: 'https://a:b@argo.example', token: 't' } },
      /argocd\.baseUrl: must not hold a user or a password/,
    ],
    [
      { stepUp: { metadataUrl: 'https://a:b@id.example' } },
      /stepUp\.metadataUrl: must not hold a user or a password/,
    ],
    [{ groundCluster: ['dev'] }, /groundCluster/],
    [{ labels: { ap: 'example.com/app' } }, /labels.*ap/],
    [{ clusters: { lab: {} } }, /clusters\.lab: needs exactly one of/],
    [
      { clusters: { lab: { token: 'a', tokenFile: 'b' } } },
      /clusters\.lab: needs exactly one of/,
    ],
    [
      { recordings: { endpoint: 'minio:9000' } },
      /recordings\.endpoint: must be an http/,
    ],
    [
      { recordings: { bucket: 'b' } },
      /recordings: needs TOWER_BREAKGLASS_MINIO_ACCESS_KEY/,
    ],
  ])('refuse %j by name', (wrong, message) => {
    expect(() => settingsWith(wrong)).toThrow(message);
  });
});
