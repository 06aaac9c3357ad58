import { render, screen } from '@testing-library/react';
import { Controls } from './Controls';
import { initialPlayback } from './Playback';

it.each([
  [3.999, 4, '99'],
  [4, 4, '100'],
  [0, 0, '100'],
])(
  'at %d of %d seconds the slider is at step %s of 100',
  (position, length, step) => {
    render(
      <Controls state={{ ...initialPlayback, position }} length={length} />,
    );
    expect(screen.getByRole('slider', { name: 'Position' })).toHaveValue(step);
  },
);
