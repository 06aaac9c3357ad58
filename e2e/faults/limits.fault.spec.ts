import { Writable } from 'node:stream';
import { pipeline } from 'node:stream/promises';
import { capMemory } from 'lab';
import { ownerOf, requestFor } from '../api/Client.ts';
import { openShell } from '../api/Terminal.ts';
import { expect, test } from '../support/fixtures.ts';

const MiB = 1024 * 1024;

test(
  'each limit holds at its real size, in a backend that may grow by less than one full recording',
  { tag: '@full' },
  async ({ newPortal, newApp }) => {
    test.setTimeout(900_000);
    const portal = await newPortal({
      env: { NODE_OPTIONS: '--max-old-space-size=320 --max-semi-space-size=8' },
    });
    const app = await newApp({ portal });
    const owner = ownerOf(app);
    capMemory(portal.backend.pid, 250 * MiB);

    await test.step('a body, a page, and cicd.yaml', async () => {
      expect(
        await owner.refusal('POST', '/preview', `"${'x'.repeat(32 * 1024)}"`),
      ).toMatchObject({
        status: 413,
        message: expect.stringContaining('32768'),
      });
      await owner.get('/sessions?limit=200');
      expect(
        (await owner.refusal('GET', '/sessions?limit=201')).message,
      ).toContain('at most 200');

      const bomb = Array.from(
        { length: 30 },
        (_, n) => `a${n + 1}: &a${n + 1} [${Array(9).fill(`*a${n}`)}]`,
      );
      for (const [text, tier] of [
        [`#${'x'.repeat(300 * MiB)}`, 'flight'],
        [['a0: &a0 [x]', ...bomb].join('\n'), 'flight'],
        [`#${'x'.repeat(MiB - 1)}`, 'ground'],
      ]) {
        app.setCicd(text);
        expect(
          (await owner.get(`/targets?entityRef=${app.entityRef}`))
            .environments[0].tier,
        ).toBe(tier);
      }
    });

    const shell = await openShell(app);

    await test.step('a frame, the terminal, and a paste', async () => {
      shell.socket.send(Buffer.alloc(64 * 1024 + 1));
      expect((await shell.closed).code).toBe(1009);
      (await shell.connect()).send({ type: 'resize', cols: 1001, rows: 1 });
      expect((await shell.closed).reason).toContain('at most 1000');
      (await shell.connect()).send({ type: 'resize', cols: 1000, rows: 1000 });
      expect(await shell.run('stty size')).toBe('1000 1000');

      shell.type(
        `stty raw -echo; echo 'RE'ADY; head -c ${8 * MiB} | wc -c; stty sane\r`,
      );
      await shell.shows('READY');
      for (let sent = 0; sent < 8 * MiB; sent += MiB / 16)
        shell.type(Buffer.alloc(MiB / 16, 'x'));
      await shell.shows(`${8 * MiB}\n`);
    });

    await test.step('a recording, which is then sealed, anchored, indexed and downloaded', async () => {
      shell.type("seq -f '%0900.0f' 1000000\r");
      await shell.closed;
      expect(shell.messages).toContainEqual(
        expect.objectContaining({ recordingNearlyFull: true }),
      );
      expect(shell.messages.at(-1)).toEqual({
        type: 'ended',
        reason: 'recording-limit',
      });
      const recording = async () =>
        (await owner.get(`/sessions/${shell.id}`)).recording;
      await expect
        .poll(recording, { timeout: 600_000 })
        .toMatchObject({ anchored: true, indexed: 'partial' });

      const sizes = {};
      for (const route of ['recording', 'evidence', 'transcript']) {
        sizes[route] = 0;
        const count = new Writable({
          write: (chunk, _, done) => done(void (sizes[route] += chunk.length)),
        });
        await pipeline(
          (await owner.fetch(`/sessions/${shell.id}/${route}`)).body,
          count,
        );
      }
      expect(sizes.recording).toBe((await recording()).bytes);
      expect(sizes.recording).toBeGreaterThan(256 * MiB);
      expect(sizes.transcript).toBeGreaterThan(200 * MiB);
    });

    await test.step('requests in a minute', async () => {
      const ask = () =>
        owner.refusal('POST', '/sessions', requestFor(app, { reason: '' }));
      const answers = await Promise.all(Array.from({ length: 61 }, ask));
      expect(answers).toContainEqual(
        expect.objectContaining({
          status: 429,
          message: expect.stringContaining('60'),
        }),
      );
    });
  },
);
