import { APP_MIME_TYPE } from '#shared/apps/app.ts';
import { type AppCsp, readCsp } from '#shared/apps/csp.ts';
import { Fault, messageOf } from '#shared/failure.ts';
import { formatMebibytes } from '#shared/format.ts';
import { asArray, asObject, asString, type JsonObject } from '#shared/json.ts';
import { LIMITS } from '#shared/limits.ts';
import { RpcError, resultOf } from '../protocol/reply.ts';
import { invoke } from '../runs/invoke.ts';
import type { Server } from '../servers/server.ts';

export interface AppDocument {
  html: string;
  meta: JsonObject;
  csp: AppCsp;
  cspProblems: string[];
  /** With those, all that its author should know. */
  problems: string[];
}

async function readContents(server: Server, uri: string, runId: number | undefined): Promise<JsonObject> {
  try {
    const reply = await invoke({ server, kind: 'resources', item: { uri }, arguments: '{}' }, { runId });
    const all = asArray(resultOf('resources/read', reply).contents).map(asObject);
    return all.find((contents) => contents.uri === uri) ?? all[0] ?? {};
  } catch (error) {
    if (!(error instanceof RpcError)) throw error;
    throw new Fault('tool', `The App's resource ${uri} cannot be read. ${messageOf(error)}`, {
      hint: 'Register a resource under exactly the URI in _meta.ui.resourceUri.',
    });
  }
}

/** Reads an App's HTML anew each time, and says why it cannot be shown if so. */
export async function readAppDocument(server: Server, uri: string, runId: number | undefined): Promise<AppDocument> {
  if (!uri.startsWith('ui://')) throw new Fault('tool', `An App's URI must start with ui://, and this one is ${uri}.`);
  const { text, blob, mimeType, _meta } = await readContents(server, uri, runId);
  const html = asString(text) ?? Buffer.from(asString(blob) ?? '', 'base64').toString();
  if (html.trim() === '') throw new Fault('tool', `The App's resource ${uri} is empty.`);
  if (asString(mimeType)?.replace(/[\s"]/g, '').toLowerCase() !== APP_MIME_TYPE) {
    throw new Fault('tool', `The App's resource has the type ${asString(mimeType) ?? '(none)'}, so no host shows it.`, {
      hint: `Return it from resources/read with the mimeType ${APP_MIME_TYPE}.`,
    });
  }
  if (html.length > LIMITS.drawnBytes)
    throw new Fault('tool', `The App's HTML is larger than the limit of ${formatMebibytes(LIMITS.drawnBytes)}.`);
  const listed = async () => {
    await server.listed('resources').catch(() => {});
    return asObject((await server.catalog.resources.find(uri))?._meta).ui;
  };
  const declared = asObject(asObject(_meta).ui ?? (await listed()));
  const { csp, problems: cspProblems } = readCsp(declared.csp);
  const problems = [...cspProblems];
  const denied = Object.keys(asObject(declared.permissions)).filter((name) => name !== 'clipboardWrite');
  if (denied.length > 0)
    problems.push(`These permissions are asked for, and no App is given them: ${denied.join(', ')}.`);
  return { html, csp, cspProblems, problems, meta: { ...declared, csp } };
}
