import { Button, type ButtonProps } from '@backstage/ui';
import type { MouseEvent } from 'react';

/**
 * Ignores the second click of a double click. By then the first may have been
 * answered, or have put this button where the user was pointing at another.
 */
export function SinglePressButton(props: ButtonProps) {
  return <Button {...props} onClickCapture={ignoreRepeat} />;
}

function ignoreRepeat(event: MouseEvent): void {
  if (event.detail < 2) return;
  event.preventDefault();
  event.stopPropagation();
}
