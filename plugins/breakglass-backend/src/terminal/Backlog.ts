import { outputWindow } from '@tower/plugin-breakglass-common/internal';
import type { Clock } from '../clock';

const spanMs = 100;
const mostBytes = 8 * outputWindow;

/**
 * How far output may run ahead of a browser: by what it takes in a tenth of a second.
 * A quick one then never waits for its own acks, and a slow one has little to draw after Ctrl-C.
 */
export class Backlog {
  allowed = outputWindow;
  private at: number;

  constructor(
    private offset: number,
    private readonly clock: Clock,
  ) {
    this.at = clock();
  }

  noteAck(offset: number): void {
    const ms = this.clock() - this.at;
    if (ms < spanMs) return;
    const taken = Math.round(((offset - this.offset) * spanMs) / ms);
    this.allowed = Math.min(Math.max(taken, outputWindow), mostBytes);
    this.offset = offset;
    this.at += ms;
  }
}
