import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { mkdtempSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { buffer } from 'node:stream/consumers';
import { expect } from '@playwright/test';
import { attempt, run } from 'lab';
import { test as base } from '../pages/people.ts';
import type { TestApp } from '../support/app.ts';

/** One person's machine, outside the checkout. With LAB_COMMAND_DIR, its `breakglass` is the one in that folder. */
export class Cli {
  readonly home = mkdtempSync(join(tmpdir(), 'breakglass-cli-'));
  readonly env: NodeJS.ProcessEnv;
  private readonly children: ReturnType<typeof spawn>[] = [];

  /** Given an app, it is its owner's, with a token in place of a sign-in. */
  constructor(app?: TestApp) {
    const browser = join(this.home, 'browser');
    writeFileSync(browser, '#!/bin/sh\necho "$1" >"$0.opened"\n', {
      mode: 0o755,
    });
    const { LAB_COMMAND_DIR, PATH } = process.env;
    this.env = {
      PATH: LAB_COMMAND_DIR ? `${LAB_COMMAND_DIR}:${PATH}` : PATH,
      HOME: this.home,
      LANG: 'C.UTF-8',
      BROWSER: browser,
      BREAKGLASS_URL: app?.portal.url,
      BREAKGLASS_TOKEN: app?.owner.token,
    };
  }

  start(...args: string[]) {
    const child = spawn('breakglass', args, { cwd: this.home, env: this.env });
    this.children.push(child);
    child.stdin.on('error', () => {});
    const said = { stderr: '' };
    child.stderr.on('data', data => (said.stderr += data));
    const status = once(child, 'close').then(([code]) => code as number);
    return Object.assign(said, { child, status });
  }

  async run(args: string[], input: Buffer | string = '') {
    const running = this.start(...args);
    running.child.stdin.end(input);
    const stdout = await buffer(running.child.stdout);
    return { status: await running.status, stdout, stderr: running.stderr };
  }

  /** Waits for the address that the browser is next given. */
  async opened(): Promise<string> {
    const file = `${this.env.BROWSER}.opened`;
    const read = () => readFileSync(file, { flag: 'a+' }).toString();
    await expect.poll(read).toMatch(/\n$/);
    const address = read().trim();
    rmSync(file);
    return address;
  }

  /** Runs a command of its own tmux server. */
  tmux(...args: string[]): Promise<string> {
    return run(['tmux', '-S', join(this.home, 'tmux'), ...args], {
      env: this.env,
      cwd: this.home,
    });
  }

  async openTerminal(): Promise<void> {
    const shell = 'PS1="laptop$ " exec bash --norc';
    await this.tmux('new-session', '-d', '-x', '120', '-y', '40', shell);
    await this.shows('laptop$');
  }

  async type(line: string): Promise<void> {
    await this.tmux('send-keys', '-l', '--', line);
    await this.tmux('send-keys', 'Enter');
  }

  async screen(): Promise<string> {
    return (await this.tmux('capture-pane', '-p', '-J')).trimEnd();
  }

  async shows(pattern: string | RegExp): Promise<void> {
    await expect
      .poll(() => this.screen(), { intervals: [100, 250], timeout: 90_000 })
      .toMatch(
        typeof pattern === 'string' ? pattern : new RegExp(pattern, 'm'),
      );
  }

  async close(): Promise<void> {
    this.children.forEach(child => child.kill('SIGKILL'));
    await attempt(['tmux', '-S', join(this.home, 'tmux'), 'kill-server']);
    rmSync(this.home, { recursive: true, force: true, maxRetries: 5 });
  }
}

export const test = base.extend<{ newCli(app?: TestApp): Cli }>({
  // eslint-disable-next-line no-empty-pattern -- Playwright reads a fixture's dependencies from this pattern.
  newCli: async ({}, use) => {
    const clis: Cli[] = [];
    await use(app => clis[clis.push(new Cli(app)) - 1]);
    await Promise.all(clis.map(cli => cli.close()));
  },
});
