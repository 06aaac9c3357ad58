/**
 * Runs one read of a key at a time. Whoever comes while it is under way shares the next one, so
 * nobody is given an answer that was asked for before they came.
 */
export class ReadBatches<T> {
  private readonly running = new Map<string, Promise<T>>();
  private readonly next = new Map<string, Promise<T>>();

  join(key: string, read: () => Promise<T>): Promise<T> {
    const waiting = this.next.get(key);
    if (waiting) return waiting;
    const running = this.running.get(key);
    if (!running) return this.begin(key, read);

    const next = Promise.allSettled([running]).then(() => {
      this.next.delete(key);
      return this.begin(key, read);
    });
    this.next.set(key, next);
    return next;
  }

  private begin(key: string, read: () => Promise<T>): Promise<T> {
    const reading = read().finally(() => this.running.delete(key));
    this.running.set(key, reading);
    return reading;
  }
}
