import { createHash } from 'node:crypto';
// eslint-disable-next-line @backstage/no-relative-monorepo-imports -- no package exports its test utilities
import {
  newKey,
  treePath,
  treeRoot,
} from '../../../../breakglass-common/src/evidence/__testUtils__/log';
import { HttpService, type Answer, type Call } from './Service';
import type { TestClock } from './TestClock';

/** Rekor v1, with a real key and a real Merkle tree, so that what it answers verifies. */
export class FakeRekor extends HttpService {
  private readonly key = newKey();
  private readonly id = createHash('sha256').update(this.key.der).digest();
  private readonly leaves: Buffer[] = [];

  constructor(private readonly clock: TestClock) {
    super();
  }

  protected answer({ method, url, body }: Call): Answer {
    switch (`${method} ${url.pathname}`) {
      case 'GET /api/v1/log/publicKey':
        return { body: this.key.pem };
      case 'POST /api/v1/log/entries':
        return { status: 201, json: { [this.leaves.length]: this.add(body) } };
      default:
        return { status: 404 };
    }
  }

  private add(leaf: Buffer) {
    const { key, id, leaves } = this;
    const logIndex = leaves.push(leaf) - 1;
    // In the order in which Rekor signs them.
    const promised = {
      body: leaf.toString('base64'),
      integratedTime: Math.floor(this.clock.now() / 1000),
      logID: id.toString('hex'),
      logIndex,
    };
    const root = treeRoot(leaves);
    const note = `rekor.example - 1\n${leaves.length}\n${root.toString('base64')}\n`;
    const signature = Buffer.concat([id.subarray(0, 4), key.sign(note)]);
    return {
      ...promised,
      verification: {
        signedEntryTimestamp: key
          .sign(JSON.stringify(promised))
          .toString('base64'),
        inclusionProof: {
          logIndex,
          treeSize: leaves.length,
          rootHash: root.toString('hex'),
          hashes: treePath(leaves, logIndex).map(hash => hash.toString('hex')),
          checkpoint: `${note}\n— rekor.example ${signature.toString('base64')}\n`,
        },
      },
    };
  }
}
