import { APP_MIME_TYPE, type OpenedApp, standardAppUriOf } from '#shared/apps/app.ts';
import type { AppCsp } from '#shared/apps/csp.ts';
import { entryPointsOf, hasOpenAiKeys, outputTemplateOf, SKYBRIDGE_MIME_TYPE } from '#shared/apps/openai.ts';
import { toolMistakes } from '#shared/apps/tool-mistakes.ts';
import { Fault, messageOf } from '#shared/failure.ts';
import { formatMebibytes } from '#shared/format.ts';
import { HOST_LABELS } from '#shared/hosts.ts';
import { asArray, asObject, asString, type JsonObject } from '#shared/json.ts';
import { LIMITS } from '#shared/limits.ts';
import { RpcError, resultOf } from '../protocol/reply.ts';
import { invoke } from '../runs/invoke.ts';
import type { Server } from '../servers/server.ts';
import { readMetadata } from './metadata.ts';

/** An App as its server gives it to any host. */
export interface AppResource {
  html: string;
  contents: JsonObject;
  /** That of the contents, over that of the list's entry. */
  meta: JsonObject;
  isSkybridge: boolean;
  /** Those that name it. */
  tools: JsonObject[];
}

export interface AppDocument {
  html: string;
  meta: JsonObject;
  csp: AppCsp;
  isSkybridge: boolean;
  hasOpenAi: boolean;
  /** Of its resource's metadata. */
  mistakes: string[];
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
      hint: 'Register a resource under exactly the URI that the tool names.',
    });
  }
}

/** Reads an App's HTML anew each time, and says why it cannot be shown if so. */
export async function readAppResource(server: Server, uri: string, runId?: number): Promise<AppResource> {
  if (!uri.startsWith('ui://')) throw new Fault('tool', `An App's URI must start with ui://, and this one is ${uri}.`);
  const { text, blob, mimeType, _meta, ...contents } = await readContents(server, uri, runId);
  const html = asString(text) ?? Buffer.from(asString(blob) ?? '', 'base64').toString();
  if (html.trim() === '') throw new Fault('tool', `The App's resource ${uri} is empty.`);
  const type = asString(mimeType)?.replace(/[\s"]/g, '').toLowerCase();
  if (type !== APP_MIME_TYPE && type !== SKYBRIDGE_MIME_TYPE) {
    throw new Fault('tool', `The App's resource has the type ${asString(mimeType) ?? '(none)'}, so no host shows it.`, {
      hint: `Return it from resources/read with the mimeType ${APP_MIME_TYPE}.`,
    });
  }
  if (html.length > LIMITS.drawnBytes)
    throw new Fault('tool', `The App's HTML is larger than the limit of ${formatMebibytes(LIMITS.drawnBytes)}.`);
  const listed = async () => {
    await server.listed('resources').catch(() => {});
    return asObject((await server.catalog.resources.find(uri))?._meta);
  };
  const meta = { ...(asObject(_meta).ui ? {} : await listed()), ...asObject(_meta) };
  const all = [...(await server.catalog.tools.known()).values()].map(asObject);
  const tools = all.filter((tool) => standardAppUriOf(tool) === uri || outputTemplateOf(tool) === uri);
  return { html, contents, meta, tools, isSkybridge: type === SKYBRIDGE_MIME_TYPE };
}

/** Why only ChatGPT shows it, as a clause and its fix. */
export function onlyForChatGpt({ isSkybridge, tools }: AppResource): [reason: string, fix: string] | undefined {
  if (isSkybridge)
    return [`it does not read the type ${SKYBRIDGE_MIME_TYPE}`, `Give the App's resource the type ${APP_MIME_TYPE}.`];
  if (tools.length > 0 && !tools.some(standardAppUriOf))
    return ['it does not read "openai/outputTemplate"', 'Name the App in _meta.ui.resourceUri as well.'];
  return undefined;
}

export const mentionsOpenAi = (html: string) => /\b(window|globalThis|self)\??\.openai\b/.test(html);

/** Other Apps get no `window.openai`, since frameworks take it for a sign that they are in ChatGPT. */
const expectsOpenAi = ({ isSkybridge, tools, meta, html }: AppResource) =>
  isSkybridge || tools.some(outputTemplateOf) || (!meta.ui && hasOpenAiKeys({ _meta: meta })) || mentionsOpenAi(html);

/** An App as the workbench takes it, or as that host does. */
export function documentOf(resource: AppResource, as?: OpenedApp['as']): AppDocument {
  const { html, contents, meta, tools, isSkybridge } = resource;
  const readsOpenAi = !as || as.hasOpenAi === true;
  const [reason, hint] = onlyForChatGpt(resource) ?? [];
  if (as && !readsOpenAi && reason)
    throw new Fault('tool', `${HOST_LABELS[as.host]} does not show this App: ${reason}.`, { hint });
  const { ui, csp, mistakes } = readMetadata(contents, meta, readsOpenAi);
  const problems = [...mistakes, ...new Set(tools.flatMap(toolMistakes).map(([message]) => message))];
  for (const field of as?.ignores ?? [])
    if (as && csp[field].splice(0).length > 0) problems.push(`${HOST_LABELS[as.host]} ignores ${field}.`);
  if (as && !readsOpenAi && !asObject(meta.ui).csp && meta['openai/widgetCSP'])
    problems.push(`${HOST_LABELS[as.host]} ignores "openai/widgetCSP". Declare its origins in _meta.ui.csp.`);
  const denied = Object.keys(asObject(ui.permissions)).filter((name) => name !== 'clipboardWrite');
  if (denied.length > 0)
    problems.push(`These permissions are asked for, and no App is given them: ${denied.join(', ')}.`);
  if (tools.flatMap(entryPointsOf).includes('file'))
    problems.push('An entry point of the type "file" is not supported here, and nor is "openai/resource".');
  if (tools.some((tool) => asObject(tool._meta)['openai/fileParams']))
    problems.push('"openai/fileParams" is not supported here. Type the fields of a file into the form.');
  const hasOpenAi = as ? readsOpenAi : expectsOpenAi(resource);
  return { html, csp, isSkybridge, hasOpenAi, mistakes, problems, meta: { ...ui, csp } };
}

export const readAppDocument = async (server: Server, uri: string, runId?: number, as?: OpenedApp['as']) =>
  documentOf(await readAppResource(server, uri, runId), as);

/** Runs the frame's name, which the page that frames it has made the source of `window.openai`. It adds no line. */
export function withOpenAi(html: string): string {
  const readsResultOnce = html.includes('toolOutput') && !/set_globals|tool-result/.test(html);
  const script = `Object.assign(document.createElement('script'), { text: name + '(${readsResultOnce})' })`;
  // ChatGPT's templates are often fragments, which would be drawn in quirks mode.
  return `<!doctype html><script>document.currentScript.replaceWith(${script})</script>${html.replace(/^\uFEFF/, '')}`;
}
