import { screen } from '@testing-library/react';
import userEvent from '@testing-library/user-event';
import { base, find, open } from '../__testUtils__/pages';

jest.mock('../player/RecordingView', () => ({
  RecordingView() {
    const navigate = require('react-router-dom').useNavigate();
    return <button onClick={() => navigate(-1)}>Go back</button>;
  },
}));

const hit = { ...base, sessionId: 'abc', seconds: 1, at: base.now };

it('Back from a hit returns to its page of results, and a new search starts at the first', async () => {
  const search = async ({ cursor }) =>
    cursor
      ? { items: [{ ...hit, text: 'an older line', repeats: 4 }] }
      : { items: [{ ...hit, text: 'a newer line' }], nextCursor: '7' };
  open('/search', {}, { search });
  await userEvent.click(await find('Words'));
  await userEvent.keyboard('word{Enter}');
  await userEvent.click(await find('Older'));
  await userEvent.click(await find('an older line'));
  await userEvent.click(await find('Go back'));
  expect((await find(/an? \w+er line/)).closest('li')).toHaveTextContent(
    /^an older linedeveloper on shop .*printed 4 times/,
  );

  await userEvent.type(screen.getByLabelText('Words'), '{Enter}');
  await find('a newer line');
});
