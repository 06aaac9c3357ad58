import { Client as McpClient } from '@modelcontextprotocol/sdk/client/index.js';
import { StreamableHTTPClientTransport } from '@modelcontextprotocol/sdk/client/streamableHttp.js';
import type { SignedManifest } from '@tower/plugin-breakglass-common/internal';
import { ownerOf } from '../api/Client.ts';
import { REASON } from '../pages/DebugPages.ts';
import { flight, test } from '../pages/people.ts';
import { expect } from '../support/fixtures.ts';

test('an agent runs a command on Ground over MCP, and waits for a person on Flight', async ({
  app,
  visit,
}) => {
  await app.addNamespace({ environment: 'prod', ...flight });
  const agent = new McpClient({ name: 'test', version: '1' });
  await agent.connect(
    new StreamableHTTPClientTransport(
      new URL(`${app.portal.url}/api/mcp-actions/v1`),
      {
        requestInit: {
          headers: { Authorization: `Bearer ${app.owner.token}` },
        },
      },
    ),
  );
  const { tools } = await agent.listTools();
  const names = tools.map(({ name }) => name);
  expect(names.map(name => name.replace(/^breakglass./, '')).sort()).toEqual([
    'end-session',
    'get-session',
    'list-targets',
    'request-session',
    'run-command',
  ]);
  async function call(action: string, input: Record<string, unknown>) {
    const name = names.find(each => each.endsWith(action))!;
    const { content, isError } = await agent.callTool({
      name,
      arguments: input,
    });
    const [{ text }] = content as { text: string }[];
    if (isError) throw new Error(text);
    return JSON.parse(text.replace(/^```json|```$/g, ''));
  }
  const component = app.name;
  const ask = (environment: string) =>
    call('request-session', { component, environment, reason: REASON });
  const run = ({ sessionId }) =>
    call('run-command', { sessionId, argv: ['tr', 'a-z', 'A-Z'], stdin: 'hi' });
  const ran = { exitCode: 0, stdout: 'HI', stderr: '' };

  expect(
    (await call('list-targets', { component })).environments,
  ).toMatchObject([
    { environment: 'dev', needsApproval: false },
    { environment: 'prod', needsApproval: true },
  ]);
  const ground = await ask('dev');
  expect(await run(ground)).toEqual(ran);
  await call('end-session', { sessionId: ground.sessionId });

  const asked = await ask('prod');
  const { sessionId } = asked;
  expect(asked).toMatchObject({ state: 'requested' });
  await expect(run(asked)).rejects.toThrow(`to approve it at ${asked.link}`);
  const teammate = await visit(app.teammate, new URL(asked.link).pathname);
  const card = await teammate.shows(/asks for your approval/, 'asked-by-agent');
  await expect(card).toContainText('An agent asked for this');
  const waiting = call('get-session', { sessionId, waitSeconds: 50 });
  await teammate.button('Approve').click();
  expect(await waiting).toMatchObject({ state: 'approved' });
  expect(await run(asked)).toEqual(ran);
  await call('end-session', { sessionId });
  await agent.close();

  const owner = ownerOf(app);
  await owner.reaches(sessionId, 'ended');
  const { manifest } = await owner.get<SignedManifest>(
    `/sessions/${sessionId}/manifest`,
  );
  expect(JSON.parse(manifest).via).toBe('action');
});
