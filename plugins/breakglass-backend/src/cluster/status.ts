// Reads the body of a failed call: a Kubernetes Status, or whatever a proxy sent in its place.
import { z } from 'zod';

export function parseBody(body: unknown): unknown {
  try {
    return typeof body === 'string' ? JSON.parse(body) : body;
  } catch {
    return undefined;
  }
}

const status = z.object({
  message: z.string(),
  details: z
    .object({
      causes: z.array(z.object({ reason: z.string(), message: z.string() })),
    })
    .optional()
    .catch(undefined),
});

export function statusMessage(body: unknown = ''): string {
  const { data } = status.safeParse(parseBody(body));
  // Only the cause names the budget.
  const budget = data?.details?.causes.find(
    ({ reason }) => reason === 'DisruptionBudget',
  );
  if (budget) return budget.message.replace(/^The /, 'the ');
  return (
    data?.message ??
    (typeof body === 'string' ? body : JSON.stringify(body))
      .trim()
      .slice(0, 500)
  );
}

export function statusReason(body: unknown): string | undefined {
  return z.object({ reason: z.string() }).safeParse(parseBody(body)).data
    ?.reason;
}
