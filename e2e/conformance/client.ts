// What the conformance suite runs: the workbench's own host, with a user who agrees to everything.

import fs from 'node:fs';
import os from 'node:os';
import path from 'node:path';
import { skillAttachment } from '../../electron/host/chat/skills.ts';
import { reportOn } from '../../electron/host/checks/reports.ts';
import { checkSchema } from '../../electron/host/checks/schema.ts';
import { targetEntry } from '../../electron/host/config/entry.ts';
import { createHost } from '../../electron/host/host.ts';
import { seededDraft } from '../../renderer/form/draft.ts';
import { manifestOf } from '../../shared/skills.ts';

const { MCP_CONFORMANCE_SCENARIO: scenario, MCP_CONFORMANCE_CONTEXT = '{}' } = process.env;
const given = JSON.parse(MCP_CONFORMANCE_CONTEXT);

/** What a user would write in `oauth`, from the credentials that the scenario hands out. */
function oauthOptions() {
  const client = { clientId: given.client_id, clientSecret: given.client_secret };
  if (scenario.includes('client-credentials'))
    return { ...client, grant: 'client_credentials', privateKey: given.private_key_pem };
  if (scenario.includes('jwt-bearer')) return { ...client, grant: 'jwt_bearer', assertion: given.valid_jwt };
  if (scenario.includes('enterprise'))
    return {
      ...client,
      grant: 'enterprise',
      idpIssuer: given.idp_issuer,
      idpTokenEndpoint: given.idp_token_endpoint,
      idpClientId: given.idp_client_id,
      idToken: given.idp_id_token,
    };
  return scenario.includes('dpop') ? { dpop: true } : given.client_id && client;
}

const answers = {
  'sign-in': () => ({ verdict: 'send' }),
  sampling: () => ({ verdict: 'write', reply: 'Hello.' }),
  elicitation: ({ schema = '{}' }) => ({ action: 'accept', content: seededDraft(JSON.parse(schema)).text }),
};

const dataFolder = fs.mkdtempSync(path.join(os.tmpdir(), 'workbench-conformance-'));
fs.writeFileSync(
  path.join(dataFolder, 'settings.json'),
  JSON.stringify({ clientMetadataUrl: 'https://conformance-test.local/client-metadata.json' }),
);
const host = createHost({
  dataFolder,
  isAttended: false,
  ask: async (question) => answers[question.kind](question),
  openBrowser: async (url) => void (await fetch(url)),
  checkSchema: async (schema, value) => checkSchema(schema, value),
  publish() {},
});
host.configuration.loadSettings();
const server = host.servers.addUnsaved(
  targetEntry({
    transport: 'http',
    url: process.argv.at(-1),
    oauth: JSON.parse(JSON.stringify(oauthOptions() ?? null)) ?? undefined,
  }),
);

function send(kind, item, values) {
  const given = values ? JSON.stringify(values) : seededDraft(item.inputSchema ?? {}).text;
  return host.runs.answer({ by: 'command', server, kind, key: item.uri ?? item.name, arguments: given });
}

/** What the window does unasked, and then a user who tries to attach each file, whatever became of the last. */
async function trySkills() {
  const skills = await server.listed('skills');
  await reportOn(server, undefined);
  if (scenario.endsWith('no-prefetch')) return;
  for (const skill of skills)
    for (const file of manifestOf(skill)) await skillAttachment(server, skill.uri, file).catch(console.error);
}

async function tryEverything() {
  await server.start();
  if (server.offers('skills')) return trySkills();
  const tools = await server.catalog.tools.current();
  const schema = tools.find(({ name }) => !name.includes('echo'))?.inputSchema;
  const valuesFor = ({ name }) =>
    name === 'add_numbers' ? { a: 2, b: 3 } : scenario.includes('preservation') ? { schema } : undefined;
  const calls =
    given.toolCalls?.map((call) => [tools.find(({ name }) => name === call.name), call.arguments]) ??
    tools.map((tool) => [tool, valuesFor(tool)]);
  // A tool that the host refuses to call is an outcome that some scenarios look for.
  for (const [tool, values] of calls)
    await send('tools', tool, values).catch((error) => error.failure?.side === 'tool' || Promise.reject(error));
  for (const kind of ['resources', 'prompts'].filter((kind) => server.offers(kind)))
    for (const item of await server.catalog[kind].current()) await send(kind, item, {});
}

tryEverything()
  .then(
    () => 0,
    (error) => console.error(error) ?? 1,
  )
  .then(async (status) => {
    await server.stop();
    fs.rmSync(dataFolder, { recursive: true });
    process.exit(status);
  });
