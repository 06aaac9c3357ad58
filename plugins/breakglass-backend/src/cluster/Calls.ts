import { ApiException, type V1ListMeta } from '@kubernetes/client-node';
import {
  readAllPages,
  retryAfterMs,
} from '@tower/plugin-breakglass-node/internal';
import { pause } from '../clock';
import { ClusterError, unless, wasDropped } from './ClusterError';
import type { Connection } from './credentials';
import { parseBody } from './status';

type Call<T> = () => Promise<T>;
type Page = { limit: number; _continue?: string };

/** How a cluster is asked: what is tried again, and how a list is paged. `action` completes "refused to". */
export class Calls {
  constructor(
    private readonly cluster: string,
    private readonly connection: Connection,
  ) {}

  async ask<T>(action: string, call: Call<T>): Promise<T> {
    for (let waited = 0, drops = 0; ;) {
      try {
        return await this.connection.renewingOnce(call);
      } catch (error) {
        if (wasDropped(error) && ++drops <= 2) continue;
        const wait =
          error instanceof ApiException &&
          retryAfterMs(
            {
              status: error.code,
              retryAfter: error.headers['retry-after'],
              body: parseBody(error.body),
            },
            waited,
          );
        if (!wait) throw ClusterError.from(this.cluster, action, error);
        await pause(wait);
        waited += wait;
      }
    }
  }

  /** Answers undefined if the object does not exist. */
  find<T>(action: string, call: Call<T>): Promise<T | undefined> {
    return unless('NotFound', this.ask(action, call));
  }

  /** A new binding reaches the authorizer's cache a moment after it is created. */
  async askUnderGrant<T>(
    action: string,
    call: Call<T>,
    mayBeEarly = (error: ClusterError) => error.isRbac || error.isUnsigned,
  ): Promise<T> {
    for (let wait = 10; ; wait *= 2) {
      try {
        return await this.ask(action, call);
      } catch (error) {
        if (wait > 3000 || !mayBeEarly(error as ClusterError)) throw error;
        await pause(wait);
      }
    }
  }

  list<T>(
    action: string,
    read: (page: Page) => Promise<{ items: T[]; metadata?: V1ListMeta }>,
  ): Promise<T[]> {
    return readAllPages({
      read: async (limit, next) => {
        const { items, metadata } = await this.ask(action, () =>
          read({ limit, _continue: next }),
        );
        return { items, next: metadata?._continue };
      },
      statusOf: error => (error as ClusterError).httpStatus,
    });
  }
}
