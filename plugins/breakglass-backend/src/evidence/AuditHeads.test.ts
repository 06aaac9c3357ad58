import { sha256Hex } from '@tower/plugin-breakglass-common/internal';
import { generateKeyPairSync } from 'node:crypto';
import { eachDatabase } from '../__testUtils__/databases';
import { openEvidence } from '../__testUtils__/evidence';
import { bucketDestination } from '../audit/destinations';
import { Shipper } from '../audit/Shipper';
import { AuditHeads } from './AuditHeads';

const key = generateKeyPairSync('ec', {
  namedCurve: 'P-256',
}).privateKey.export({ type: 'pkcs8', format: 'pem' });

describe.each(eachDatabase)('on %s', database => {
  it('the bucket gets a head only after the events that it names', async () => {
    const { ports } = await openEvidence(database, {
      anchor: { key, rekorUrl: 'http://rekor.invalid' },
    });
    const stored = [];
    let takesEvents = false;
    const bucket = {
      name: 'bucket',
      async putNow(name, _type, body) {
        const folder = name.key.split('/')[1];
        if (folder === 'events' && !takesEvents) throw new Error('down');
        stored.push(folder);
        return { versionId: '1', sha256: sha256Hex(body), bytes: body.length };
      },
    };
    const heads = new AuditHeads({
      ...ports,
      shipper: new Shipper({
        ...ports,
        destination: bucketDestination(bucket),
      }),
      recorder: { assertConfigured: () => bucket },
      // No log is asked: the test ends before that step.
      anchor: {},
    });
    await ports.audit.record({ type: 'search', actor: 'user:default/a' });

    await expect(heads.anchorDue()).rejects.toThrow('could not be shipped');
    expect(stored).toEqual([]);

    takesEvents = true;
    await heads.anchorDue();
    expect(stored).toEqual(['events', 'heads']);
  });
});
