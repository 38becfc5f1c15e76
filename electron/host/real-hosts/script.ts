// What the scripted model does: it fetches every tool, and then makes the calls.

import type { SeenTool } from '#shared/hosts.ts';
import { asObject, asString, type Json, type JsonObject, mapJsonStrings, stringifyJson } from '#shared/json.ts';
import { shapeOf } from '#shared/schema/shape.ts';
import { newValue } from '#shared/schema/values.ts';
import type { DeclaredTool, ToldResult } from './model-apis.ts';
import { fullNameOf, Naming } from './naming.ts';
import type { HostProgram } from './programs.ts';
import type { ScriptedModel, Turn } from './scripted-model.ts';
import type { Passage, Wire } from './wire.ts';

const FETCHED_AT_A_TIME = 50;

export type OfferedTool = Omit<SeenTool, 'notes'> & { declared: DeclaredTool };

export interface ScriptedCall extends Passage {
  /** JSON text. */
  arguments: string;
  /** Absent if the model was never offered the tool. */
  told?: ToldResult;
  /** Another tool, that the host tried to call in its place. */
  misdirectedTo?: string;
}

function textsIn(request: Json): string[] {
  const texts: string[] = [];
  mapJsonStrings(request, (text) => {
    texts.push(text);
    return text;
  });
  return texts;
}

/** Some hosts check arguments before they call. */
function leastArguments({ inputSchema }: DeclaredTool): JsonObject {
  const shape = shapeOf(inputSchema);
  const required = shape.kind === 'object' ? shape.properties.filter((property) => property.required) : [];
  return Object.fromEntries(required.map((property) => [property.name, newValue(property.shape())]));
}

/** Some hosts hold tools back until their model looks them up. */
export async function fetchTools(
  model: ScriptedModel,
  first: Turn,
  soughtWords: (string | undefined)[],
): Promise<DeclaredTool[]> {
  const tools = new Map<string, DeclaredTool>();
  const take = (turn: Turn) => {
    for (const tool of turn.tools) tools.set(fullNameOf(tool), tool);
  };
  take(first);
  if (tools.has('ToolSearch')) {
    const named = new Set(textsIn(first.request).flatMap((text) => text.match(/^mcp__\S+$/gm) ?? []));
    for (const names = [...named].filter((name) => !tools.has(name)); names.length > 0; ) {
      const query = { query: `select:${names.splice(0, FETCHED_AT_A_TIME)}`, max_results: FETCHED_AT_A_TIME };
      take(await model.call({ tool: { name: 'ToolSearch' }, arguments: stringifyJson(query) }));
    }
  } else if (tools.has('tool_search')) {
    const query = soughtWords.join(' ');
    take(await model.call({ search: { query, limit: soughtWords.length + FETCHED_AT_A_TIME } }));
  }
  return [...tools.values()];
}

export class Script {
  constructor(
    private readonly model: ScriptedModel,
    private readonly wire: Wire,
    private readonly program: HostProgram,
    private readonly serverName: string,
  ) {}

  /** `foreseen` decides only between look-alikes that the host itself does not tell apart. */
  async readTools(
    first: Turn,
    pages: Json[][],
    foreseen: SeenTool[],
  ): Promise<{ tools: OfferedTool[]; instructions?: string }> {
    const listed = pages.flat().map(asObject);
    const naming = new Naming(this.serverName, listed);
    const found = (await fetchTools(this.model, first, [this.serverName, ...listed.map(({ name }) => asString(name))]))
      .filter((tool) => fullNameOf(tool).startsWith(this.program.prefix(this.serverName)))
      .map((tool) => ({ tool, among: naming.candidates(tool) }))
      .sort((a, b) => a.among.length - b.among.length);
    const likeliest = new Map(foreseen.map(({ name, index }) => [name, index]));
    const tools = new Map<number, OfferedTool>();
    for (const { tool, among } of found) {
      const [name, { description, inputSchema }] = [fullNameOf(tool), tool];
      const unclaimed = among.filter((each) => !tools.has(each));
      const left = naming.likeliest(tool, await this.tellApart(tool, unclaimed, listed));
      const index = left.find((each) => each === likeliest.get(name)) ?? left[0];
      if (index === undefined) continue;
      tools.set(index, { from: String(listed[index]?.name), index, name, description, inputSchema, declared: tool });
    }
    const ordered = [...tools.values()].sort((a, b) => a.index - b.index);
    return { tools: ordered, instructions: this.instructionsIn(first, ordered) };
  }

  async call(call: ScriptedCall, tool: DeclaredTool, home: string): Promise<void> {
    const { wire, program } = this;
    Object.assign(wire, { allowed: call, refused: undefined });
    const { result } = await this.model.call({ tool, arguments: call.arguments });
    wire.allowed = undefined;
    if (!call.sent) call.misdirectedTo = wire.refused;
    // The server is given a folder there as its root, and what it says of that stays as it is.
    const shownHome = call.reply?.text.includes(home) ? home : '~';
    const tidied = (block: JsonObject, at: number): JsonObject[] => {
      if (typeof block.text !== 'string') return [block];
      const text = block.text.replace((at === 0 && program.resultHeading) || '', '').replaceAll(home, shownHome);
      return text === '' && block.text !== '' ? [] : [{ ...block, text }];
    };
    call.told = result && { ...result, content: result.content.flatMap(tidied) };
  }

  /** Of look-alikes, the host tells which one it means when it is called. That call never reaches the server. */
  private async tellApart(tool: DeclaredTool, among: number[], listed: JsonObject[]): Promise<number[]> {
    if (new Set(among.map((index) => listed[index]?.name)).size < 2) return among;
    this.wire.refused = undefined;
    await this.model.call({ tool, arguments: stringifyJson(leastArguments(tool)) });
    const meant = among.filter((index) => listed[index]?.name === this.wire.refused);
    return meant.length > 0 ? meant : among;
  }

  private instructionsIn({ request }: Turn, [tool]: OfferedTool[]): string | undefined {
    const { instructions: pattern, indent = '' } = this.program;
    const given = this.wire.opening?.instructions?.trim();
    if (!given) return undefined;
    if (!pattern) return tool?.declared.group?.description;
    const [found] = textsIn(request).flatMap((text) => pattern.exec(text)?.[1] ?? []);
    // Not every host marks where they end.
    return found?.replace(indent, '').trim().split('\n').slice(0, given.split('\n').length).join('\n');
  }
}
