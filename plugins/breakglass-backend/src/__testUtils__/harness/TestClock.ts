/** The backends' time. It runs as the real one does, and a test can move it ahead. A supervisor keeps the real time. */
export class TestClock {
  private ahead = 0;
  private stoppedAt: number | undefined;

  readonly now = () => (this.stoppedAt ?? Date.now()) + this.ahead;

  /** From now on, only the test moves it. */
  stop(): void {
    this.stoppedAt = Date.now();
  }

  advance(ms: number): void {
    this.ahead += ms;
  }

  /** For a wait whose beginning a test cannot see: moves ahead in steps until `outcome` settles, by `mostMs` at most. */
  async advanceUntil<T>(outcome: Promise<T>, mostMs: number): Promise<T> {
    let steps = 50;
    const step = Math.ceil(mostMs / steps);
    const timer = setInterval(() => steps-- > 0 && this.advance(step), 20);
    return outcome.finally(() => clearInterval(timer));
  }
}
