import type { Terminal } from '@xterm/xterm';
import { cellHeight, fontSize, openScreen } from '../terminal/screen';
import { watchSize } from '../terminal/watchSize';
import { showCursor, showLine } from './showLine';
import { Playback, type PlaybackState, type SegmentSource } from './Playback';

const smallestFontSize = 9;
const readableFontSize = 11;
const cellWidth = 0.605;
const padding = 24;

export interface MountedPlayer {
  playback: Playback;
  /** Seeks, and brings into view the line with this text, or else the cursor. */
  jump(seconds: number, line?: string): Promise<void>;
  dispose(): void;
}

/** Puts a screen in `host`, with a playback that draws on it. */
export function mountPlayer(
  host: HTMLElement,
  source: SegmentSource,
  events: {
    onState(state: PlaybackState): void;
    onLink(url: URL): void;
    /** The width in pixels at which the recording is easy to read. */
    onWidth(pixels: number): void;
  },
): MountedPlayer {
  const screen = openScreen(host, events.onLink, {
    scrollback: 10_000,
    cursorInactiveStyle: 'block',
  });
  // Nothing is typed here, so every key, Tab included, is the browser's.
  screen.attachCustomKeyEventHandler(() => false);
  const fit = () => {
    events.onWidth(screen.cols * readableFontSize * cellWidth + padding);
    shrinkToFit(screen, host);
  };
  const stopWatching = watchSize(host, () => shrinkToFit(screen, host));
  let isDisposed = false;
  const playback = new Playback(
    source,
    {
      clear: () => screen.guard.restart(),
      async draw(frames) {
        for (const frame of frames)
          if ('size' in frame) screen.guard.replayResize(frame.size);
          else screen.write(frame.output);
        await new Promise<void>(resolve => screen.write('', resolve));
        if (!isDisposed && frames.some(frame => 'size' in frame)) fit();
      },
    },
    events.onState,
  );

  /** Answers whether the line is on the screen. */
  async function show(seconds: number, line?: string): Promise<boolean> {
    await playback.seek(seconds);
    // The page is laid out for the recording's size first.
    await new Promise(requestAnimationFrame);
    await new Promise(requestAnimationFrame);
    if (isDisposed) return true;
    screen.clearSelection();
    showCursor(screen);
    return !line || showLine(screen, line);
  }

  return {
    playback,
    async jump(seconds, line) {
      // What release 0.1.0 indexed has the time of the first line in its second.
      if (!(await show(seconds, line)))
        await show(Math.floor(seconds) + 0.999, line);
    },
    dispose() {
      isDisposed = true;
      stopWatching();
      playback.dispose();
      screen.dispose();
    },
  };
}

/** A recording keeps its own columns and rows, so a large one gets smaller letters, and then a scrollbar. */
function shrinkToFit(screen: Terminal, host: HTMLElement): void {
  const byWidth = (host.clientWidth - padding) / screen.cols / cellWidth;
  const byHeight = (window.innerHeight - 270) / screen.rows / cellHeight;
  const fitting = Math.floor(Math.min(byWidth, byHeight));
  screen.options.fontSize = Math.max(
    smallestFontSize,
    Math.min(fontSize, fitting),
  );
}
