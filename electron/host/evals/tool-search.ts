// Holds tools back until the model looks them up, as some hosts do. The wording and the ranking are our own.

import type { Part } from '#shared/chat.ts';
import { Fault } from '#shared/failure.ts';
import { asObject, asString, stringifyJson } from '#shared/json.ts';
import { type ListedServer, offerOf } from '../chat/toolset.ts';
import type { ToolSearch } from '../hosts/facts.ts';
import { textPart } from '../models/messages.ts';
import { parseArguments } from '../runs/invoke.ts';

type Offer = ReturnType<typeof offerOf>;
type Tool = Offer['tools'][number];

const wordsOf = (text: string) =>
  new Set(
    text
      .split(/[^\p{L}\p{N}]+|(?<=\p{Ll})(?=\p{Lu})/u)
      .flatMap((word) => word.toLowerCase().replace(/(?<=...)s$/, '') || []),
  );

/** A word counts for more the fewer tools have it, and twice in a name. */
function ranked(tools: Tool[], query: string): Tool[] {
  const entries = tools.map((tool) => {
    const { name, description, inputSchema } = tool;
    const text = [name, description, ...Object.keys(asObject(inputSchema.properties))].join(' ');
    return { tool, inName: wordsOf(name), all: wordsOf(text), score: 0 };
  });
  for (const word of wordsOf(query)) {
    const having = entries.filter(({ all }) => all.has(word));
    for (const entry of having)
      entry.score += Math.log(1 + tools.length / having.length) * (entry.inName.has(word) ? 2 : 1);
  }
  return entries
    .filter(({ score }) => score > 0)
    .sort((a, b) => b.score - a.score)
    .map(({ tool }) => tool);
}

/** What one conversation has found so far. */
export class DeferredTools {
  private all: Tool[] = [];
  private offered = new Set<string>();

  constructor(
    readonly search: ToolSearch,
    private readonly found: Set<string>,
  ) {}

  offer(servers: ListedServer[]): Offer {
    const { name, limit, showsNames, preview } = this.search;
    this.all = offerOf(servers).tools;
    this.offered = new Set(this.found);
    const previewed = servers.map((server) => ({ ...server, instructions: preview?.(server.instructions ?? '') }));
    const { instructions } = offerOf(preview && this.found.size === 0 ? previewed : servers);
    const names = showsNames ? this.all.map((tool) => tool.name) : servers.map((server) => server.name);
    const held = `${showsNames ? 'These tools' : 'The tools of these MCP servers'} can be called once ${name} has found them:`;
    const query = `Keywords${showsNames ? ', or "select:" and whole names with commas between them' : ''}`;
    const searchTool = {
      name,
      description: 'Finds tools that are not loaded yet, and loads them so that you can call them.',
      inputSchema: {
        type: 'object',
        properties: {
          query: { type: 'string', description: query },
          [limit[0]]: { type: 'number', default: limit[1] },
        },
        required: ['query'],
      },
    };
    return {
      instructions: [[held, ...names].join('\n'), instructions].filter(Boolean).join('\n\n'),
      tools: [searchTool, ...this.all.filter((tool) => this.found.has(tool.name))],
    };
  }

  find(written: string): Part[] {
    const { limit, showsNames } = this.search;
    const values = parseArguments(written);
    const query = asString(values.query);
    if (query === undefined) throw new Fault('arguments', 'It needs a "query".');
    const selected = showsNames
      ? /^select:(.*)/s
          .exec(query)?.[1]
          ?.split(',')
          .map((name) => name.trim())
      : undefined;
    const tools = selected
      ? this.all.filter(({ name }) => selected.includes(name))
      : ranked(this.all, query).slice(0, Math.max(0, Number(values[limit[0]])) || limit[1]);
    for (const { name } of tools) this.found.add(name);
    return [
      textPart(tools.length > 0 ? `Loaded: ${stringifyJson(tools.map(({ name }) => name))}` : 'No tool matches.'),
    ];
  }

  refuseUnseen(name: string): void {
    if (!this.offered.has(name))
      throw new Fault('model', `${name} is not loaded. Find it with ${this.search.name} first.`);
  }
}
