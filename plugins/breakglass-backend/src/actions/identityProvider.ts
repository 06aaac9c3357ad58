import { BreakglassError } from '@tower/plugin-breakglass-common/internal';
import {
  keySetSchema,
  providerSchema,
  type PinnedProvider,
} from '@tower/plugin-breakglass-node/internal';
import { z } from 'zod';
import { minutes, seconds, type Clock } from '../clock';
import { reasonOf } from '../reasonOf';
import { secureAddress, type StepUp } from '../settings';

/** The provider as it is now. Sign-ins are rare, so nothing is cached, and a key that is withdrawn stops working at once. */
export async function readProvider(stepUp: StepUp): Promise<PinnedProvider> {
  const { issuer } = stepUp;
  const metadataSchema = z.object({
    issuer: z.literal(issuer, {
      error: ({ input }) =>
        `is ${JSON.stringify(input)}, and stepUp.issuer must be exactly that, not "${issuer}"`,
    }),
    jwks_uri: secureAddress,
  });
  const metadata = await read(
    stepUp.metadataUrl ??
      `${issuer.replace(/\/$/, '')}/.well-known/openid-configuration`,
    metadataSchema,
  );
  return {
    ...providerSchema.parse(stepUp),
    ...(await read(metadata.jwks_uri, keySetSchema)),
  };
}

/** For showing the keys, never for checking a sign-in. Answers undefined while the provider is down. */
export function recentProvider(
  stepUp: StepUp,
  clock: Clock,
): () => Promise<PinnedProvider | undefined> {
  let answer: Promise<PinnedProvider | undefined>;
  let keptUntil = -Infinity;
  return () => {
    if (clock() >= keptUntil) {
      keptUntil = clock() + 1 * minutes;
      answer = readProvider(stepUp).catch(() => {
        keptUntil = clock() + 10 * seconds;
        return undefined;
      });
    }
    return answer;
  };
}

async function read<T>(url: string, schema: z.ZodType<T>): Promise<T> {
  try {
    const response = await fetch(url, {
      redirect: 'error',
      signal: AbortSignal.timeout(5 * seconds),
    });
    if (!response.ok) throw new Error(`it answered ${response.status}`);
    const { data, error } = schema.safeParse(await response.json());
    if (!error) return data;
    const [{ path, message }] = error.issues;
    throw new Error(`${path.join('.')}: ${message}`);
  } catch (error) {
    throw new BreakglassError(
      'provider-unavailable',
      `The identity provider's keys could not be read from ${url} (${reasonOf(error)}), so no sign-in can be checked. Try again, or tell an admin.`,
    );
  }
}
