// What the two directories ask of a submission: the part that a program can check, and the part that it cannot.

import { APP_MIME_TYPE } from '#shared/apps/app.ts';
import { type Finding, findingOf } from '#shared/checks.ts';
import { truncate } from '#shared/format.ts';
import { type Basis, type DirectoryName, describeBasis, type HostName } from '#shared/hosts.ts';
import { titleOf } from '#shared/items.ts';
import { asArray, asObject, asString, type JsonObject } from '#shared/json.ts';
import { isLoopbackAddress } from '#shared/links.ts';
import { readAppDocument } from '../apps/document.ts';
import type { Server } from '../servers/server.ts';
import { aboutApp, appsOf } from './app-findings.ts';

const LONGEST_NAME = 64;
const WRITING_METHODS = /^(post|put|patch|delete)$/i;

type Demand<Subject> = [isMet: (subject: Subject) => boolean, lack: string, fix: string];

interface Directory {
  label: string;
  host: HostName;
  basis: Basis;
  ofTools: Demand<JsonObject>[];
  /** Of an App's `_meta.ui`. */
  ofApps: Demand<JsonObject>[];
  forPerson: string[];
}

const hintsOf = (tool: JsonObject) => asObject(tool.annotations);

const shortName: Demand<JsonObject> = [
  ({ name }) => String(name).length <= LONGEST_NAME,
  `a name of more than ${LONGEST_NAME} characters`,
  'Shorten it.',
];
const described: Demand<JsonObject> = [
  ({ description }) => Boolean(asString(description)?.trim()),
  'a tool without a description',
  'Say what it does, and when to use it.',
];

function mixesReadsAndWrites({ inputSchema }: JsonObject): boolean {
  const methods = asArray(asObject(asObject(asObject(inputSchema).properties).method).enum).map(String);
  return methods.some((method) => /^get$/i.test(method)) && methods.some((method) => WRITING_METHODS.test(method));
}

export const DIRECTORIES: Record<DirectoryName, Directory> = {
  'claude-directory': {
    label: "Claude's directory",
    host: 'claude',
    basis: { how: 'documented', date: '2027-01-02' },
    ofTools: [
      shortName,
      described,
      [(tool) => Boolean(titleOf(tool)), 'a tool without a title', 'Add "title".'],
      [
        (tool) => hintsOf(tool).readOnlyHint === true || hintsOf(tool).destructiveHint === true,
        'a tool that is marked neither read-only nor destructive',
        'Set "readOnlyHint" to true in its annotations, or "destructiveHint" if it changes data.',
      ],
      [(tool) => !mixesReadsAndWrites(tool), 'a tool that both reads and writes by a "method"', 'Split it in two.'],
    ],
    ofApps: [
      [
        ({ csp }) =>
          asArray(asObject(csp).frameDomains).every((entry) => /^https:\/\/(?![\d.]+(:|$)|\[)/.test(String(entry))),
        'a frame domain that is not an https origin with a name',
        'Name each as https://HOST.',
      ],
    ],
    forPerson: [
      'No tool both reads and writes, and a tool that takes free-form queries names or links its API.',
      'Descriptions are accurate. None steers other tools, points to outside instructions or advertises.',
      'Valid calls succeed, errors are specific, and results are of a reasonable size.',
      "Nothing reads the user's memory or chat history, moves money, or makes images, video or audio with AI.",
      'The API behind it is your own, or you may stand in front of it.',
      'It has public documentation.',
    ],
  },
  'chatgpt-directory': {
    label: "ChatGPT's directory",
    host: 'chatgpt',
    basis: { how: 'documented', date: '2027-01-02' },
    ofTools: [
      shortName,
      described,
      ...['readOnlyHint', 'destructiveHint', 'openWorldHint'].map(
        (hint): Demand<JsonObject> => [
          (tool) => typeof hintsOf(tool)[hint] === 'boolean',
          `a tool without "${hint}"`,
          'Set it to true or false in its annotations.',
        ],
      ),
    ],
    ofApps: [
      [
        ({ domain }) => Boolean(asString(domain)),
        'an App without a domain of its own',
        'Set "_meta.ui.domain" on its resource.',
      ],
    ],
    forPerson: [
      "Each tool's three hints are true, and you can justify them. A rejection over them names no tool.",
      'A tool that returns structuredContent has an outputSchema.',
      'It is served at a public https address, with your token at /.well-known/openai-apps-challenge.',
      `An App has the type ${APP_MIME_TYPE}, a policy with just what it needs, screenshots, and a reason for any frameDomains.`,
      'The tools are of use without their Apps.',
      'You have five test cases that should succeed, and three that should not.',
    ],
  },
};

/** An App that cannot be read is a finding of its own rule. */
export async function directoryFindings(name: DirectoryName, server: Server): Promise<Finding[]> {
  const { label, basis, ofTools, ofApps } = DIRECTORIES[name];
  const findings: Finding[] = [];
  const add = (lack: string, fix: string, about: Pick<Finding, 'place' | 'item'>) =>
    findings.push(findingOf('directory', `${label} refuses ${lack} (${describeBasis(basis)}).`, { fix, ...about }));
  for (const [key, tool] of await server.catalog.tools.known())
    for (const [isMet, lack, fix] of ofTools)
      if (!isMet(asObject(tool))) add(lack, fix, { place: `tool ${truncate(key, 200)}`, item: { kind: 'tools', key } });
  for (const [uri, key] of await appsOf(server)) {
    const { meta } = await readAppDocument(server, uri).catch(() => ({ meta: undefined }));
    for (const [isMet, lack, fix] of ofApps) if (meta && !isMet(meta)) add(lack, fix, aboutApp(uri, key));
  }
  const { definition } = server.launch ?? server.entry;
  if (definition.transport !== 'stdio' && definition.url.startsWith('http:') && !isLoopbackAddress(definition.url))
    add('an address without https', 'Serve it over https.', { place: 'the server' });
  return findings;
}
