import {
  describeTerms,
  termsOf,
} from '@tower/plugin-breakglass-common/internal';
import { stripVTControlCharacters } from 'node:util';
import { greetings } from './greeting';

it.each([40, 80, 117])(
  'the greeting says every term, in lines that fit %i columns',
  cols => {
    const terms = termsOf({ processAccess: true });
    const text = stripVTControlCharacters(
      greetings({
        ...terms,
        namespace: 'shop-dev',
        pod: 'web-1',
        container: 'web',
        terminalSize: { cols },
      }).greeting,
    );
    expect(text.split('\r\n').filter(line => line.length >= cols)).toEqual([]);
    for (const term of describeTerms(terms))
      expect(text.replace(/\s+/g, ' ')).toContain(
        [term.text, term.hint].join(' ').trim(),
      );
  },
);
