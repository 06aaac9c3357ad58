import { messageOf } from '@tower/plugin-breakglass-common/internal';
import type { Frame, Part } from './parseSegment';

/** A recording that is read one segment at a time. */
export interface SegmentSource {
  /** When each segment starts, in seconds, never falling. */
  starts: number[];
  duration: number;
  part(index: number): Promise<Part>;
}

export interface PlaybackScreen {
  clear(): void;
  /** Resolves once the frames are processed. */
  draw(frames: Frame[]): Promise<void>;
}

export interface PlaybackState {
  position: number;
  playing: boolean;
  speed: number;
  skipIdle: boolean;
  /** The screen has yet to catch up with a seek. */
  seeking: boolean;
  /** The screen lacks whatever was printed before this time. */
  rebuiltFrom?: number;
  /** Why the screen could not be brought to the position. */
  problem?: string;
}

export const initialPlayback: PlaybackState = {
  position: 0,
  playing: false,
  speed: 1,
  skipIdle: true,
  seeking: true,
};

const tickMs = 30;
const longestPauseSeconds = 1.5;
/** How many segments before its target a seek replays. This bounds its cost in any recording. */
const lookBack = 2;

/** How far the screen has been drawn. */
interface Head {
  index: number;
  part: Part;
  /** How many of the part's frames the screen has been given. */
  drawn: number;
  /** No later frame is on the screen. */
  time: number;
}

/** Moves a position through a recording, and keeps the screen at that position. */
export class Playback {
  private state = initialPlayback;
  private head?: Head;
  private drawing = false;
  private drawn = Promise.resolve();
  private timer?: ReturnType<typeof setInterval>;
  private disposed = false;

  constructor(
    private readonly source: SegmentSource,
    private readonly screen: PlaybackScreen,
    private readonly onState: (state: PlaybackState) => void,
  ) {}

  play(): void {
    clearInterval(this.timer);
    let last = performance.now();
    this.timer = setInterval(() => {
      const now = performance.now();
      // The clock waits for a screen that is behind, so playing skips nothing.
      if (!this.drawing) this.advance((now - last) / 1000);
      last = now;
    }, tickMs);
    const { position, problem } = this.state;
    this.state = { ...this.state, playing: true };
    this.seek(position < this.source.duration || problem ? position : 0);
  }

  pause(): void {
    clearInterval(this.timer);
    this.report({ playing: false });
  }

  /** Resolves when the screen has caught up, with this seek or a later one. */
  seek(seconds: number): Promise<void> {
    this.moveTo(seconds, { seeking: true, problem: undefined });
    return this.drawn;
  }

  configure(options: Partial<Pick<PlaybackState, 'speed' | 'skipIdle'>>): void {
    this.report(options);
  }

  dispose(): void {
    clearInterval(this.timer);
    this.disposed = true;
  }

  private advance(elapsed: number): void {
    const { head, source } = this;
    if (!head) return;
    const { position, speed, skipIdle } = this.state;
    const next =
      head.part.frames[head.drawn]?.time ??
      source.starts[head.index + 1] ??
      source.duration;
    // Nothing shows while a session starts, so nobody need wait for that.
    const pause = head.index + head.drawn === 0 ? 0 : longestPauseSeconds;
    const from = skipIdle ? Math.max(position, next - pause) : position;
    this.moveTo(from + elapsed * speed);
    if (this.state.position === source.duration) this.pause();
  }

  private moveTo(seconds: number, change: Partial<PlaybackState> = {}): void {
    const position = Math.min(Math.max(seconds, 0), this.source.duration);
    this.report({ position, ...change });
    if (!this.drawing) this.drawn = this.draw();
  }

  private report(change: Partial<PlaybackState>): void {
    this.state = { ...this.state, ...change };
    if (!this.disposed) this.onState(this.state);
  }

  /** The only writer. Each step reads the position afresh, so a seek can overtake a seek. */
  private async draw(): Promise<void> {
    this.drawing = true;
    try {
      for (let step = this.nextStep(); step; step = this.nextStep()) await step;
      if (this.state.seeking) this.report({ seeking: false });
    } catch (error) {
      this.pause();
      this.report({ seeking: false, problem: messageOf(error) });
    }
    this.drawing = false;
  }

  private nextStep(): Promise<void> | undefined {
    if (this.disposed) return undefined;
    const { head } = this;
    const { seeking } = this.state;
    const position = this.dueTime();
    const target = this.source.starts.findLastIndex(
      (start, index) => index === 0 || start <= position,
    );
    const earliest = Math.max(0, target - lookBack);
    // A terminal cannot run backwards.
    if (!head || head.time > position || (seeking && head.index < earliest))
      return this.rebuild(earliest, target);

    const frame = head.part.frames[head.drawn];
    if (frame) return frame.time <= position ? this.show(head) : undefined;
    return head.index < target ? this.enter(head.index + 1) : undefined;
  }

  /** At the end everything is due, so no frame can hide behind a duration that is too short. */
  private dueTime(): number {
    const { position } = this.state;
    return position < this.source.duration ? position : Infinity;
  }

  private async rebuild(from: number, to: number): Promise<void> {
    this.head = undefined;
    for (let index = from; index <= to; index++) this.fetchAhead(index);
    // At once, so that a segment which cannot be read leaves no other time's screen.
    this.screen.clear();
    this.report({
      rebuiltFrom: from > 0 ? this.source.starts[from] : undefined,
    });
    await this.enter(from);
  }

  private async enter(index: number): Promise<void> {
    const part = await this.source.part(index);
    if (this.disposed) return;
    const isFirst = !this.head;
    const time = index > 0 ? this.source.starts[index] : 0;
    this.head = { index, part, drawn: 0, time };
    if (this.state.playing) this.fetchAhead(index + 1);
    if (isFirst) await this.screen.draw([{ time, size: part.size }]);
  }

  private fetchAhead(index: number): void {
    // A failure counts when the segment's turn comes.
    if (index < this.source.starts.length)
      this.source.part(index).catch(() => {});
  }

  private show(head: Head): Promise<void> {
    const { frames } = head.part;
    const from = head.drawn;
    while (frames[head.drawn]?.time <= this.dueTime())
      head.time = frames[head.drawn++].time;
    return this.screen.draw(frames.slice(from, head.drawn));
  }
}
