// Bounds on the work that an escape sequence can ask for. Costs are in cells written, or what takes as long.
// https://xtermjs.org/docs/api/vtfeatures/
import type { Budget } from './Budget';
import {
  internalsOf,
  type Parameters,
  type SequenceId,
  type Xterm,
} from './xterm';

/** What a browser takes to lay a screen out again, whatever is on it. */
export const layoutCost = 100_000;
/** A repeated character is also text to be kept, indexed and sent. */
const repeatCost = 32;
const alternateScreens = [47, 1047, 1049];

export const isAlternateScreen = (mode: unknown) =>
  alternateScreens.includes(mode as number);

const listOf = ({ params, length }: Parameters) => [
  ...params.subarray(0, length),
];

/**
 * Cuts each count to the most that can change the screen. A sequence that works on more than one
 * row is also paid for from the budget, and is dropped while that is spent.
 */
export function boundSequences(terminal: Xterm, budget: Budget): void {
  const area = () => terminal.cols * terminal.rows;
  const isRefused = (cost: number) => {
    if (cost > 0 && !budget.left) return true;
    budget.spend(cost);
    return false;
  };
  const charge = (id: SequenceId, costOf: (asked: Parameters) => number) =>
    internalsOf(terminal).registerCsiHandler(id, asked =>
      isRefused(costOf(asked)),
    );

  // Tab forward and back: CHT, CBT.
  for (const final of 'IZ')
    charge({ final }, asked => {
      clamp(asked, terminal.cols);
      return 0;
    });
  // Insert, delete and scroll rows: IL, DL, SU, SD. Each makes a row and moves the others.
  for (const final of 'LMST')
    charge(
      { final },
      asked =>
        clamp(asked, terminal.rows) * (2 * terminal.cols + 4 * terminal.rows),
    );
  // The same for columns: SL, SR, DECIC, DECDC.
  for (const [intermediates, final] of [' @', ' A', "'}", "'~"])
    charge({ intermediates, final }, () => 3 * area());
  // Erase the screen: ED, DECSED.
  for (const prefix of [undefined, '?'])
    charge({ prefix, final: 'J' }, asked => erase(terminal, asked));
  charge({ final: 'b' }, asked => repeat(terminal, asked, budget.left));

  for (const final of 'hl') {
    const { options, buffer } = terminal;
    // The browser restyles the screen when a mode that xterm keeps as an option changes.
    const restyle = (asked: Parameters, mode: number, isOn = false) =>
      listOf(asked).includes(mode) && isOn !== (final === 'h') ? layoutCost : 0;
    charge({ final }, asked => restyle(asked, 20, options.convertEol));
    charge({ prefix: '?', final }, asked => {
      const opensScreen =
        final === 'h' &&
        buffer.active.type === 'normal' &&
        listOf(asked).some(isAlternateScreen);
      return (
        restyle(asked, 12, options.cursorBlink) + (opensScreen ? 4 * area() : 0)
      );
    });
  }

  // Reset, and fill with E: RIS, DECALN.
  terminal.parser.registerEscHandler({ final: 'c' }, () =>
    isRefused(2 * area() + layoutCost),
  );
  terminal.parser.registerEscHandler({ intermediates: '#', final: '8' }, () =>
    isRefused(repeatCost * area()),
  );
}

function clamp({ params }: Parameters, most: number): number {
  params[0] = Math.max(Math.min(params[0], most), 1);
  return params[0];
}

function erase({ cols, rows, buffer }: Xterm, { params }: Parameters): number {
  const { cursorX, cursorY } = buffer.active;
  // xterm throws on erasing up to the last cell, and then never writes again. It is the whole screen.
  if (params[0] === 1 && cursorY === rows - 1 && cursorX >= cols - 1)
    params[0] = 2;
  return cols * (params[0] === 0 ? rows - cursorY : rows);
}

/** REP. Past a screenful, whole rows are left out, so the cursor ends where it would have. */
function repeat(terminal: Xterm, asked: Parameters, most: number): number {
  const { cols, rows, buffer, modes } = terminal;
  const { baseY, cursorX, cursorY } = buffer.active;
  const row = buffer.active.getLine(baseY + cursorY);
  const width = row?.getCell(cursorX - 1)?.getWidth() === 0 ? 2 : 1;
  const length = row?.getCell(cursorX - width)?.getChars().length || 1;
  const perRow = Math.floor(cols / width);
  // Each mark copies the cluster so far, and an inserted character moves the rest of its row.
  const each = repeatCost * length ** 2 + (modes.insertMode ? 3 * cols : 0);
  const screenful = perRow * rows + (asked.params[0] % perRow);
  return each * clamp(asked, Math.min(screenful, Math.floor(most / each)));
}
