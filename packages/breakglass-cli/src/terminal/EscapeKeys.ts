const tilde = 0x7e;
const enter = 0x0d;

/** Finds commands among the keys, as ssh does: Enter, a tilde, and a letter. Two tildes send one. */
export class EscapeKeys {
  private isAtLineStart = true;
  private isAfterTilde = false;

  constructor(private readonly commands: Partial<Record<string, () => void>>) {}

  /** Answers the keys that are the shell's. */
  filter(keys: Buffer): Buffer {
    // Nobody types so fast, and a paste is only text.
    if (keys.length > 3 && !this.isAfterTilde) {
      this.isAtLineStart = keys.at(-1) === enter;
      return keys;
    }
    const passed: number[] = [];
    for (const key of keys) {
      const command = this.commands[String.fromCharCode(key)];
      if (this.isAfterTilde && command) {
        this.isAfterTilde = false;
        command();
      } else if (!this.isAfterTilde && this.isAtLineStart && key === tilde) {
        this.isAfterTilde = true;
      } else {
        if (this.isAfterTilde && key !== tilde) passed.push(tilde);
        passed.push(key);
        [this.isAfterTilde, this.isAtLineStart] = [false, key === enter];
      }
    }
    return Buffer.from(passed);
  }
}
