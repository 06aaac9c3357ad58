// Bounds on what output can make a terminal keep.
import { internalsOf, type Row, type Xterm } from './xterm';

/** In UTF-16 code units. The flag of Scotland, an emoji and six tags, has 14. */
const longestCluster = 16;
const longestString = 4096;
const mostLinks = 5000;

const boundedRows = new WeakSet<Row>();

/** Drops the combining marks that a cell has no room for. Rows share their methods, so this holds for every terminal. */
export function boundClusters(terminal: Xterm): void {
  const rows: Row = Object.getPrototypeOf(
    internalsOf(terminal).buffer.lines.get(0),
  );
  if (boundedRows.has(rows)) return;
  boundedRows.add(rows);
  const add = rows.addCodepointToCell;
  rows.addCodepointToCell = function addIfRoom(column, codePoint, width) {
    if (this.getString(column).length < longestCluster)
      add.call(this, column, codePoint, width);
  };
}

/**
 * Keeps the newest hyperlinks. xterm's own table has a marker for each row of each link, and
 * visits them all at every character and line feed.
 */
export function boundLinks(terminal: Xterm): void {
  const { _oscLinkService: table } = internalsOf(terminal);
  const links = new Map<number, { uri: string }>();
  let newest = 0;
  table.registerLink = link => {
    links.set(++newest, link);
    links.delete(newest - mostLinks);
    return newest;
  };
  table.addLineToLink = () => {};
  table.getLinkData = id => links.get(id);
  terminal.parser.registerOscHandler(8, text => text.length > longestString);
}

/**
 * Ignores titles, which nothing shows, and changes to the palette. Each of those restyles the whole
 * screen, and outlives a reset, so a player could not go back before it. A colour may still be asked for.
 */
export function ignoreSettings(terminal: Xterm): void {
  for (const code of [0, 1, 2, 4, 10, 11, 12, 104, 110, 111, 112])
    terminal.parser.registerOscHandler(
      code,
      text => ![4, 10, 11, 12].includes(code) || !/^(\d{1,3};)?\?$/.test(text),
    );
}
