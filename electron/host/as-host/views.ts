// What the window shows of other hosts: a compact table, and the detail of one cell when it is asked for.

import { setImmediate } from 'node:timers/promises';
import { Fault } from '#shared/failure.ts';
import {
  FATES,
  type Fate,
  type HostColumn,
  type HostSummary,
  type HostsTable,
  type HostsVerdict,
  type SeenBy,
} from '#shared/host-views.ts';
import type { HostName, HostNote, LostTool, SeenResult, SeenTool, SeenTools } from '#shared/hosts.ts';
import { asObject, asString, type JsonObject, tryParseJson } from '#shared/json.ts';
import { LIMITS } from '#shared/limits.ts';
import { oncePerObject } from '#shared/memo.ts';
import type { Run } from '#shared/run.ts';
import type { Listing } from '../hosts/facts.ts';
import { seeResult } from '../hosts/rewrites.ts';
import type { Server } from '../servers/server.ts';
import { breathing } from '../waiting.ts';
import { exchangeOf, listingOf, toolsIn } from './seeing.ts';
import { resultSides, sidesOf, toolSides } from './sides.ts';
import { matters, verdictOn } from './verdict.ts';

const TOOLS_NAMED = 5;
const MOST_NOTES = 50;

type Outcome = SeenTool | LostTool;

const notesOf = (outcome: Outcome): HostNote[] => ('notes' in outcome ? outcome.notes : [outcome]);

function fateOf(outcome: Outcome): Fate {
  if ('notes' in outcome) return outcome.notes.some(matters) ? 'changed' : 'fine';
  return matters(outcome) ? 'lost' : 'hidden';
}

const fateOfNotes = (notes: HostNote[]): Fate =>
  notes.some(({ effect }) => effect === 'lost') ? 'lost' : notes.some(matters) ? 'changed' : 'fine';

const severity = (note: HostNote) => FATES.indexOf(fateOfNotes([note]));
const worstFirst = (notes: HostNote[]) => notes.toSorted((a, b) => severity(b) - severity(a)).slice(0, MOST_NOTES);

/** A real host has a connection of its own, on which the server may have listed other tools. */
function outcomesOf(tools: JsonObject[], seen: SeenTools): Outcome[] {
  const inOrder: (Outcome | undefined)[] = [];
  for (const outcome of [...seen.tools, ...seen.lost]) inOrder[outcome.index] = outcome;
  let byName: Map<string | undefined, Outcome | undefined> | undefined;
  return tools.map(({ name }, index) => {
    const from = asString(name) ?? '';
    if (inOrder[index]?.from === from) return inOrder[index];
    byName ??= new Map(inOrder.toReversed().map((outcome) => [outcome?.from, outcome]));
    const reason = 'the server did not list it to this host';
    return byName.get(from) ?? { from, index, code: 'not-listed', effect: 'routine', reason, basis: seen.basis };
  });
}

/** What one host makes of the list, with an outcome for each of our rows. */
function judge(tools: JsonObject[], seen: SeenTools) {
  const outcomes = outcomesOf(tools, seen);
  const fates = outcomes.map(fateOf);
  const { text: verdict, level: fate, harm } = verdictOn(seen);
  const count = fates.filter((other) => other === fate).length;
  const column: HostColumn = { host: seen.host, basis: seen.basis, verdict, fate, count };
  return { seen, outcomes, harm, column, cells: fates.map((each) => FATES.indexOf(each)).join('') };
}

type Judged = ReturnType<typeof judge>;

const judgeFor = oncePerObject(({ pages }: Listing) => {
  const tools = pages.flat().map(asObject);
  return oncePerObject((seen: SeenTools) => judge(tools, seen));
});

const worstOf = <Each>(all: Each[], harmOf: (each: Each) => number) =>
  all.reduce((worst, each) => (harmOf(each) > harmOf(worst) ? each : worst));

/** Which hosts to judge by, and which of them to show. Without `host`, that is the worst. */
interface Asked {
  hosts: HostName[];
  host?: HostName;
}

const hostsIn = ({ hosts, host }: Asked) => (!host || hosts.includes(host) ? hosts : [...hosts, host]);

/** What hosts' own programs did, which wins over our facts. */
interface Observed {
  toolsOf(server: Server, host: HostName): SeenTools | undefined;
  resultOf(runId: number): SeenResult | undefined;
}

export class HostViews {
  constructor(private readonly observed: Observed) {}

  async verdict(server: Server, hosts: HostName[]): Promise<HostsVerdict> {
    const { keys: _, cells: __, ...verdict } = await this.table(server, hosts);
    return verdict;
  }

  async table(server: Server, hosts: HostName[]): Promise<HostsTable> {
    const { keys, judged: all } = await this.survey(server, hosts);
    const [columns, worst] = [all.map(({ column }) => column), worstOf(all, ({ harm }) => harm).column];
    const cells = all.map((each) => each.cells);
    return { ...server.secrets.hide({ columns, worst }), toolCount: keys.length, keys, cells };
  }

  async summary(server: Server, host: HostName): Promise<HostSummary> {
    const survey = await this.survey(server, [host]);
    const { seen, outcomes, column } = survey.judged[0] as Judged;
    const byCode = new Map<string, { note: HostNote; keys: Set<string> }>();
    outcomes.forEach((outcome, index) => {
      for (const note of notesOf(outcome).filter(matters)) {
        const reason = byCode.get(note.code) ?? { note, keys: new Set() };
        byCode.set(note.code, reason);
        reason.keys.add(survey.keys[index] ?? '');
      }
    });
    const { secrets } = server;
    const reasons = [...byCode.values()]
      .sort((a, b) => severity(b.note) - severity(a.note) || b.keys.size - a.keys.size)
      .map(({ note, keys }) => ({ note: secrets.hide(note), count: keys.size, keys: [...keys].slice(0, TOOLS_NAMED) }));
    const { instructions: sent } = survey.listing;
    const instructions = sent ? sidesOf(sent, seen.instructions ?? '', secrets) : undefined;
    return { ...secrets.hide({ ...column, notes: worstFirst(seen.notes) }), reasons, instructions };
  }

  async tool(server: Server, key: string, asked: Asked): Promise<SeenBy> {
    const { keys, items, judged } = await this.survey(server, hostsIn(asked));
    const all = judged.map(({ seen: { host, basis }, outcomes }) => {
      const outcome = outcomes[keys.indexOf(key)];
      if (!outcome) throw new Fault('configuration', 'The server does not list this tool now.');
      return { host, basis, outcome, fate: fateOf(outcome), notes: notesOf(outcome) };
    });
    return seenBy(server, all, asked.host, ({ outcome }) =>
      toolSides(asObject(items.get(key)), 'notes' in outcome ? outcome : undefined, server.secrets),
    );
  }

  /** `response` is the exact text of the message that answered the run. A real host may have got none. */
  async result(
    server: Server,
    { id, key, durationMs }: Run,
    response: string | undefined,
    asked: Asked,
  ): Promise<SeenBy> {
    const message = asObject(tryParseJson(response ?? ''));
    await setImmediate();
    const real = this.observed.resultOf(id);
    const all = real ? [real] : [];
    const breathe = breathing();
    const exchange = await exchangeOf(server, key, message, durationMs);
    for (const host of response === undefined ? [] : hostsIn(asked)) {
      if (host !== real?.host) all.push(seeResult(host, exchange));
      await breathe();
    }
    if (all.length === 0) throw new Fault('workbench', 'This run was not answered.');
    const fated = all.map((seen) => ({ ...seen, fate: fateOfNotes(seen.notes) }));
    return seenBy(server, fated, asked.host ?? real?.host, (seen) => {
      if (response === undefined) return undefined;
      return response.length > LIMITS.drawnBytes ? 'too large' : resultSides(message, seen, server.secrets);
    });
  }

  /** The server's tools as they are now, which are the rows of the table. */
  private async survey(server: Server, hosts: HostName[]) {
    const listing = await listingOf(server);
    const items = await server.catalog.tools.known();
    const judged: Judged[] = [];
    for (const host of hosts)
      judged.push(judgeFor(listing)(this.observed.toolsOf(server, host) ?? (await toolsIn(listing, host))));
    return { listing, items, keys: [...items.keys()], judged };
  }
}

function seenBy<Each extends Pick<SeenBy, 'host' | 'basis' | 'notes'> & { fate: Fate }>(
  { secrets }: Server,
  all: Each[],
  wanted: HostName | undefined,
  sides: (shown: Each) => SeenBy['sides'],
): SeenBy {
  const shown = all.find(({ host }) => host === wanted) ?? worstOf(all, ({ fate }) => FATES.indexOf(fate));
  const { host, basis, notes } = shown;
  const fates = Object.fromEntries(all.map((each) => [each.host, each.fate]));
  return { host, fates, ...secrets.hide({ basis, notes: worstFirst(notes) }), sides: sides(shown) };
}
