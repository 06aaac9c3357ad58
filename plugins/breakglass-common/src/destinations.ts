import { z } from 'zod';

export const mostDestinations = 8;

const hostName =
  /^(?=.{1,253}$)([a-z0-9_]([a-z0-9_-]{0,61}[a-z0-9])?\.)*[a-z0-9]([a-z0-9-]{0,61}[a-z0-9])?$/;

function isDestination(text: string): boolean {
  const [, host = '', port] = /^(.+):([1-9]\d{0,4})$/.exec(text) ?? [];
  if (!(Number(port) <= 65535)) return false;
  if (/^\[.*\]$/.test(host))
    return z.ipv6().safeParse(host.slice(1, -1)).success;
  // Programs read 127.1 or 0x7f000001 as an address, and an approver would not.
  return /(^|\.)(\d+|0x[0-9a-f]*)$/.test(host)
    ? z.ipv4().safeParse(host).success
    : hostName.test(host);
}

export const destinationsSchema = z
  .array(
    z
      .string()
      .trim()
      .toLowerCase()
      .refine(
        isDestination,
        'must be host:port, such as db.shop.svc:5432, 10.0.0.7:6379 or [fd00::7]:443',
      ),
  )
  .max(mostDestinations, `must be at most ${mostDestinations}`)
  .describe(
    'Each is `host:port`, over TCP. The shell reaches these and nothing else, whatever `network` says',
  );
