import { isTerminalReply } from '../socket';

const ctrlC = 0x03;

/**
 * Lets no key follow one that was lost, until the user has had a look: `rm -r /tmp/old` with a
 * piece missing is another command.
 */
export class KeyGate {
  isShut = false;

  /** Offsets in the session's input. */
  private sent = 0;
  private lastKeyEnd = 0;

  /** Whether to send this input. */
  admits(input: Uint8Array): boolean {
    const isKey = !isTerminalReply(input);
    // It drops the damaged line, and must always be able to stop a program.
    if (input.length === 1 && input[0] === ctrlC) this.open();
    if (isKey && this.isShut) return false;
    this.sent += input.length;
    if (isKey) this.lastKeyEnd = this.sent;
    return true;
  }

  noteDropped(input: Uint8Array): void {
    this.isShut ||= !isTerminalReply(input);
  }

  /** A new socket says how much of the input arrived. */
  noteArrived(offset: number): void {
    this.isShut ||= offset < this.lastKeyEnd;
    this.sent = offset;
    this.lastKeyEnd = Math.min(this.lastKeyEnd, offset);
  }

  open(): void {
    this.isShut = false;
  }
}
