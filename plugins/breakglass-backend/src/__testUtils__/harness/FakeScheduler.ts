const everyMs = 500;

/** Backstage's scheduler, for one backend. It runs every task often, and none twice at once. */
export class FakeScheduler {
  private readonly tasks = new Map<() => Promise<void>, Promise<void>>();
  private readonly timer = setInterval(() => this.runAll(), everyMs);

  async scheduleTask({ fn }): Promise<void> {
    this.tasks.set(fn, undefined);
  }

  /** Resolves when each task has had a whole run that began after this call. */
  async sweep(): Promise<void> {
    await Promise.all(this.tasks.values());
    this.runAll();
    await Promise.all(this.tasks.values());
  }

  stop(): void {
    clearInterval(this.timer);
  }

  private runAll(): void {
    for (const [task, running] of this.tasks) {
      if (running) continue;
      // The real one only logs a task's failure.
      const done = () => void this.tasks.set(task, undefined);
      this.tasks.set(task, (async () => task())().then(done, done));
    }
  }
}
