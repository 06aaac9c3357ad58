import fc from 'fast-check';
import { termsOf } from '../request';
import {
  acts,
  personOf,
  readStatement,
  readStoredStatement,
  writeStatement,
  type SignedTerms,
} from './statement';

const terms: SignedTerms = {
  ...termsOf({}),
  session: '00000000-0000-4000-8000-000000000001',
  cluster: 'lab',
  namespace: 'shop-prod',
  pod: 'web-1',
  container: 'web',
  requester: 'developer@example.com',
  reason: 'a'.repeat(64),
};
const nonce = writeStatement({ act: 'approve', terms });

describe('a statement', () => {
  it('is read as it was written, whatever its cluster is called', () => {
    fc.assert(
      fc.property(
        fc.constantFrom(...acts),
        fc.string({ unit: 'grapheme', minLength: 1 }),
        fc.boolean(),
        fc.subarray(['db:5432', '10.0.0.7:1', '[fd00::7]:443']),
        (act, cluster, volumeAccess, destinations) => {
          const statement = {
            act,
            terms: { ...terms, cluster, volumeAccess, destinations },
          };
          expect(readStatement(writeStatement(statement))).toEqual(statement);
        },
      ),
      { seed: 7 },
    );
  });

  it.each([
    ['a further field', `${nonce};mode=live`],
    ['a final newline', `${nonce}\n`],
    ['a missing field', nonce.replace(';hold=true', '')],
    ['a renamed field', nonce.replace(';pod=', ';pad=')],
    ['another spelling of a flag', nonce.replace('=false', '=TRUE')],
    ['another spelling of the cluster', nonce.replace('=lab', '=%6cab')],
    ['a length that is not offered', nonce.replace('=15', '=600')],
    [
      'another spelling of the destinations',
      nonce.replace('destinations=', 'destinations=,db:1'),
    ],
    ['an unknown act', nonce.replace('approve', 'deny')],
  ])('is not read with %s', (_, text) => {
    expect(readStatement(text)).toBeUndefined();
  });

  it('of version 1 is read from a manifest, with process control where it has process access, and is not signed for today', () => {
    const old = `approve:breakglass.v1;session=${terms.session};cluster=lab;namespace=shop-prod;pod=web-1;container=web;mode=copy;hold=true;restart=false;processAccess=true;volumeAccess=false;network=none;minutes=15;requester=developer@example.com;reason=${terms.reason}`;
    const read = readStoredStatement(old);
    expect(read.terms).toEqual({
      ...terms,
      processAccess: true,
      processControl: true,
    });
    expect(readStatement(old)).toBeUndefined();
    // A manifest that claims more, or less, than was signed for must not verify.
    for (const other of [{ processControl: false }, { destinations: ['db:1'] }])
      expect(
        writeStatement({ ...read, terms: { ...read.terms, ...other } }),
      ).not.toBe(old);
  });

  it('cannot be given a field through a name', () => {
    const requester = 'developer;mode=live';
    expect(personOf(requester)).toBeUndefined();
    expect(() =>
      writeStatement({ act: 'request', terms: { ...terms, requester } }),
    ).toThrow('cannot be signed for');
  });

  it('takes an address in any case for one person, and no lookalike', () => {
    expect(personOf('Kim@Example.com')).toBe('kim@example.com');
    expect(personOf('\u212aim@example.com')).toBeUndefined();
  });
});
