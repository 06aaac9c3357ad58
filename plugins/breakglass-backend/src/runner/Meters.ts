import type {
  MetricsService,
  MetricsServiceHistogram,
} from '@backstage/backend-plugin-api/alpha';

/** What a run times. Each name ends in its unit, so that no exporter renames it. */
export class Meters {
  readonly timeToPrompt: MetricsServiceHistogram;
  readonly relayDelay: MetricsServiceHistogram;

  constructor(metrics: MetricsService) {
    this.timeToPrompt = metrics.createHistogram(
      'breakglass.time_to_prompt_seconds',
      {
        description: 'From Start until the shell is running and attached',
        unit: 's',
        advice: {
          explicitBucketBoundaries: [0.25, 0.5, 1, 2, 5, 10, 30, 60, 300],
        },
      },
    );
    this.relayDelay = metrics.createHistogram(
      'breakglass.relay_delay_seconds',
      {
        description:
          'How long terminal bytes wait to be durable, and so to be passed on',
        unit: 's',
        advice: {
          explicitBucketBoundaries: [
            0.001, 0.0025, 0.005, 0.01, 0.025, 0.05, 0.1, 0.25, 1, 5,
          ],
        },
      },
    );
  }
}
