import type { ChatMessage, ChatState, PickerServer, PickerTool } from '#shared/chat.ts';
import { estimateTokens } from '#shared/format.ts';
import { HOST_LABELS, type HostName } from '#shared/hosts.ts';
import { isVisibleTo } from '#shared/items.ts';
import { asObject, asString, type JsonObject, stringifyJson } from '#shared/json.ts';
import { oncePerObject } from '#shared/memo.ts';
import { toolNamer } from '../hosts/tool-names.ts';
import type { ModelRequest } from '../models/prompt.ts';
import { exclusionOf } from '../runs/invoke.ts';
import type { Server } from '../servers/server.ts';

type Picks = ChatState['picks'];

/** What decides a tool's name and whether it is offered. */
export interface Choices {
  picks: Picks;
  messages: ChatMessage[];
}

export interface ListedServer extends PickerServer {
  server: Server;
  serverPart: string;
  /** As the model is given them. */
  instructions?: string;
  tools: (PickerTool & { definition: JsonObject; offered: JsonObject })[];
}

const forModel = oncePerObject(({ description, inputSchema }: JsonObject) => ({
  description: asString(description),
  inputSchema: { properties: {}, ...asObject(inputSchema) },
}));
const lengthOf = oncePerObject((tool: JsonObject) => stringifyJson({ name: '', ...forModel(tool) }).length);

export const tokensOf = (name: string, tool: JsonObject) => estimateTokens(lengthOf(tool) + name.length);

export const isTicked = ({ entry, status }: Server, picks: Picks) =>
  !entry.isDisabled && (picks[entry.id]?.isOn ?? status.state !== 'stopped');

type Offering = Pick<ListedServer['tools'][number], 'modelName' | 'offered' | 'keptBack'>;
type Naming = ReturnType<ReturnType<typeof toolNamer>>;

async function ownOffer({ catalog, connection }: Server, { nameOf }: Naming) {
  const problems = await catalog.tools.allProblems();
  const offer = (key: string, definition: JsonObject): Offering => {
    const [problem] = problems.get(key) ?? [];
    const forApp = isVisibleTo('model', definition) ? undefined : 'Only its App may call it.';
    const keptBack = problem ? `It breaks the specification: ${problem}` : forApp;
    return { modelName: nameOf(key), offered: definition, keptBack };
  };
  return { offer, instructions: connection?.instructions };
}

async function hostsOffer(host: HostName, server: Server) {
  const { toolsSeenBy } = await import('../as-host/seeing.ts');
  const { tools, lost, instructions } = await toolsSeenBy(host, server);
  const seen = new Map(tools.map((tool) => [tool.index, tool]));
  const reasons = new Map(lost.map(({ index, reason }) => [index, reason]));
  const offer = (key: string, definition: JsonObject, index: number): Offering => {
    const tool = seen.get(index);
    return tool
      ? { modelName: tool.name, offered: asObject(tool) }
      : { modelName: key, offered: definition, keptBack: `${HOST_LABELS[host]} leaves it out: ${reasons.get(index)}.` };
  };
  return { offer, instructions };
}

/** A server that is connected as another host has its tools offered as that host does. */
async function listServer(server: Server, picks: Picks, naming: Naming): Promise<ListedServer> {
  const { entry, catalog } = server;
  const { as } = server.client;
  const isOn = isTicked(server, picks);
  const excepted = new Set(picks[entry.id]?.except);
  const { offer, instructions } = await (as ? hostsOffer(as, server) : ownOffer(server, naming));
  const [summaries, definitions] = await Promise.all([catalog.tools.summaries(), catalog.tools.known()]);
  const tools = summaries.map(({ key, description }, index) => {
    const definition = asObject(definitions.get(key));
    const offering = offer(key, definition, index);
    const keptBack = offering.keptBack ?? exclusionOf(entry, key);
    const tokens = tokensOf(offering.modelName, offering.offered);
    const isOffered = isOn && !keptBack && !excepted.has(key);
    return { ...offering, key, description, tokens, keptBack, definition, isOn: isOffered };
  });
  const instructionTokens = estimateTokens(instructions?.length ?? 0);
  const { serverPart } = naming;
  return { server, serverPart, serverId: entry.id, name: entry.name, as, isOn, instructions, instructionTokens, tools };
}

/** The tools of some servers, with what is ticked. A tool's name does not depend on what else is. */
export function listTools(
  all: Server[],
  { picks, messages }: Choices,
  isWanted: (server: Server) => boolean,
): Promise<ListedServer[]> {
  const calls = messages.flatMap(({ calls = [] }) => calls);
  const namer = toolNamer(
    new Map(calls.flatMap(({ tool, serverPart }) => (tool && serverPart ? [[tool.serverId, serverPart]] : []))),
  );
  const named = all.map((server) => ({
    server,
    naming: namer(server.entry.id, asString(server.connection?.info.name) || server.entry.name),
  }));
  return Promise.all(
    named.filter(({ server }) => isWanted(server)).map(({ server, naming }) => listServer(server, picks, naming)),
  );
}

/** The ticked tools, and the instructions of the servers that they belong to. */
export function offerOf(servers: ListedServer[]): Pick<ModelRequest, 'tools' | 'instructions'> {
  const instructions = servers
    .filter(({ instructions, tools }) => instructions && tools.some(({ isOn }) => isOn))
    .map(({ name, instructions }) => `Instructions from the MCP server ${JSON.stringify(name)}:\n${instructions}`);
  return {
    instructions: instructions.join('\n\n') || undefined,
    tools: servers.flatMap(({ tools }) =>
      tools.filter(({ isOn }) => isOn).map(({ modelName, offered }) => ({ name: modelName, ...forModel(offered) })),
    ),
  };
}
