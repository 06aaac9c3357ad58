// What the terminal, the player and the transcriber share. Any release may change it.
// It is apart from `/internal`, so that only they load the table of widths.
export { Budget } from './Budget';
export { isAlternateScreen } from './sequences';
export { ScreenGuard, showableSize } from './ScreenGuard';
