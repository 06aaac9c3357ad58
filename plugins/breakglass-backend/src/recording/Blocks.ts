/** A stretch of the transcript, with its line breaks. */
export interface Block {
  /** When its last line appeared. The others came at the same time, or were still on the screen. */
  seconds: number;
  text: string;
  /** Set where the text is a prompt and what was entered at it. */
  command?: string;
}

/** What appeared at one moment. */
interface Burst extends Block {
  height: number;
  /** Something may have been written over what came before. */
  isCut: boolean;
}

/** Gathers lines into as few blocks as can each be shown by one moment of the recording. */
export class Blocks {
  private readonly bursts: Burst[] = [];
  private isCut = false;

  constructor(private readonly screen: { cols: number; rows: number }) {}

  addCommand(seconds: number, line: string, command: string): void {
    const text = `${line}\n`;
    this.bursts.push({ seconds, text, command, height: 0, isCut: true });
  }

  addLines(seconds: number, lines: string[]): void {
    for (const line of lines) this.add(seconds, `${line}\n`);
  }

  add(seconds: number, text: string): void {
    const height = Math.ceil(text.length / this.screen.cols);
    const last = this.bursts.at(-1);
    if (last?.seconds === seconds && !last.command) {
      last.text += text;
      last.height += height;
    } else this.bursts.push({ seconds, text, height, isCut: this.isCut });
    this.isCut = false;
  }

  /** What was added before this moment may be leaving the screen. */
  cut(seconds: number): void {
    const last = this.bursts.at(-1);
    if (last?.seconds === seconds) last.isCut = true;
    this.isCut = true;
  }

  take(): Block[] {
    const blocks: Block[] = [];
    let room = 0;
    for (const { height, isCut, ...burst } of this.bursts.splice(0)) {
      const last = blocks.at(-1);
      room -= height;
      const isSameSecond =
        last && Math.floor(last.seconds) === Math.floor(burst.seconds);
      if (isSameSecond && !last.command && !isCut && room > 0) {
        last.text += burst.text;
        last.seconds = burst.seconds;
      } else {
        blocks.push(burst);
        room = this.screen.rows - height;
      }
    }
    return blocks;
  }
}
