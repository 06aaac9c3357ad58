/** Backstage's metrics service, for one backend. */
export class FakeMetrics {
  private readonly histograms = new Map<string, number[]>();
  private readonly gauges = new Map<string, (result) => Promise<void>>();

  /** The values that a histogram has been given. */
  recorded(name: string): number[] {
    return this.histograms.get(`breakglass.${name}`);
  }

  /** Collects a gauge, and answers its values by their one label. */
  async gauge(name: string): Promise<Record<string, number>> {
    const values = {};
    await this.gauges.get(`breakglass.${name}`)({
      observe: (value, labels) => (values[Object.values(labels)[0]] = value),
    });
    return values;
  }

  createHistogram(name: string) {
    this.histograms.set(name, []);
    return { record: value => this.histograms.get(name).push(value) };
  }

  createObservableGauge(name: string) {
    return { addCallback: collect => this.gauges.set(name, collect) };
  }
}
