// Holds our facts against what a host's program did. Where they agree, the facts explain it. Elsewhere the program wins.

import { formatCount, truncate } from '#shared/format.ts';
import {
  HOST_LABELS,
  type HostNote,
  type LostTool,
  type SeenResult,
  type SeenTool,
  type SeenTools,
} from '#shared/hosts.ts';
import { asObject, asString, type JsonObject, parseJson } from '#shared/json.ts';
import { outputIssuesOf, toolsIn } from '../as-host/seeing.ts';
import { HOSTS } from '../hosts/hosts.ts';
import { notesOn } from '../hosts/offer.ts';
import { REWRITES, seeResult } from '../hosts/rewrites.ts';
import type { HostServices } from '../services.ts';
import {
  argumentDifferences,
  type Difference,
  resultDifferences,
  textDifference,
  toolDifferences,
} from './differences.ts';
import type { Observation } from './observe.ts';
import type { ScriptedCall } from './script.ts';

const SURPRISES_TOLD = 20;
const UNEXPLAINED = 'unexplained';

/** Whether a note speaks of the place where the host did otherwise, and so cannot be trusted. */
const isRefuted = ({ pointer }: HostNote, differences: Difference[]) =>
  differences.some(
    (each) => !pointer || `${each.pointer}/`.startsWith(`${pointer}/`) || pointer.startsWith(`${each.pointer}/`),
  );

class Comparison {
  readonly surprises: string[] = [];
  private readonly listed: JsonObject[];
  private readonly note: ReturnType<typeof notesOn>;

  constructor(private readonly observation: Observation) {
    this.listed = observation.listing.pages.flat().map(asObject);
    this.note = notesOn(observation.basis);
  }

  async tools(): Promise<SeenTools> {
    const { host, basis, listing, instructions, tools: offered } = this.observation;
    const expected = await toolsIn(listing, host);
    const byIndex = <Tool extends { index: number }>(all: Tool[]) => new Map(all.map((tool) => [tool.index, tool]));
    const [real, kept, dropped] = [byIndex(offered), byIndex(expected.tools), byIndex(expected.lost)];
    const [tools, lost]: [SeenTool[], LostTool[]] = [[], []];
    this.listed.forEach((given, index) => {
      const from = asString(given.name) ?? '';
      const [found, foreseen, loss] = [real.get(index), kept.get(index), dropped.get(index)];
      if (found) {
        const { declared: _, ...tool } = found;
        if (loss) this.surprise(from, 'the model gets the tool', `it is lost, as ${loss.reason}`);
        const notes = foreseen
          ? this.reconcile(from, foreseen.notes, toolDifferences(given, tool, foreseen))
          : this.unexplained(toolDifferences(given, tool, { ...given, name: tool.name }));
        tools.push({ ...tool, notes });
      } else if (loss) lost.push(this.confirmed(loss));
      else {
        this.surprise(from, 'the model does not get the tool', 'it does');
        lost.push({ from, index, ...this.unforeseenLoss(index) });
      }
    });
    // Where no tool arrives, the instructions do not matter.
    const differences =
      tools.length > 0 && expected.tools.length > 0
        ? textDifference('instructions', listing.instructions, instructions, expected.instructions)
        : [];
    for (const { found, expected: foreseen } of differences) this.surprise('the server', found, foreseen);
    // These say more than one run can show, so they keep their own basis.
    const standing = expected.notes.filter(({ code, effect }) => {
      if (code.includes('instructions')) return differences.length === 0;
      return effect !== 'lost' || tools.length <= expected.tools.length;
    });
    return { host, basis, tools, lost, instructions, notes: [...standing, ...this.unexplained(differences)] };
  }

  async result(call: ScriptedCall, { lost }: SeenTools, services: HostServices): Promise<SeenResult> {
    const { host, basis, listing } = this.observation;
    const { name, told, sent, reply, durationMs, isModern = listing.isModern } = call;
    if (!told || !sent || !reply)
      return { host, basis, content: [], isError: true, ...told, notes: [this.whyUnanswered(call, lost)] };
    const tool = this.listed[this.observation.tools.find(({ from }) => from === name)?.index ?? -1] ?? {};
    const written = asObject(parseJson(call.arguments));
    const changes = argumentDifferences(sent, REWRITES[host].sendArguments?.(written, tool) ?? written);
    const [{ serverName }, response] = [listing, reply.message];
    const outputIssues = await outputIssuesOf(tool, response, services);
    const expected = seeResult(host, { serverName, tool, response, durationMs, isModern, outputIssues });
    const notes = [
      ...this.reconcile(`the call of ${name}`, [], changes),
      ...this.reconcile(`the result of ${name}`, expected.notes, resultDifferences(response, told, expected)),
    ];
    return { host, basis, ...told, notes };
  }

  private unforeseenLoss(index: number): HostNote {
    const { toolsRead, handshakeError } = this.observation;
    const { lost } = this.note;
    if (handshakeError !== undefined) {
      const reason = `the server refused its handshake (${truncate(handshakeError, 200)})`;
      return lost({ code: 'handshake-refused', reason, fix: 'Accept the protocol revision that it asks for.' });
    }
    const unread =
      toolsRead === 0
        ? "it read no tools, and may have refused the server's handshake"
        : 'it did not read the whole list';
    const reason = index < toolsRead ? 'it kept the tool from its model, for a reason that is not known' : unread;
    return lost({ code: UNEXPLAINED, reason, fix: "Look for the cause in this run's traffic." });
  }

  private whyUnanswered({ name, told, sent, misdirectedTo }: ScriptedCall, lost: LostTool[]): HostNote {
    const { lost: note } = this.note;
    if (sent) return note({ code: 'call-abandoned', reason: 'it gave up on the call before the server answered' });
    if (misdirectedTo) return note({ code: 'call-misdirected', reason: `it calls ${misdirectedTo} in its place` });
    if (told) return note({ code: 'call-refused', reason: 'it refused the call, which never reached the server' });
    const { reason = 'the server does not list it to this host', fix } = lost.find(({ from }) => from === name) ?? {};
    return note({ code: 'tool-lost', reason: `its model cannot call ${name}, as ${reason}`, fix });
  }

  private reconcile(subject: string, notes: HostNote[], differences: Difference[]): HostNote[] {
    for (const { found, expected } of differences) this.surprise(subject, found, expected);
    const standing = notes.filter((note) => !isRefuted(note, differences));
    return [...standing.map((note) => this.confirmed(note)), ...this.unexplained(differences)];
  }

  private confirmed<Note extends HostNote>(note: Note): Note {
    return { ...note, basis: this.observation.basis };
  }

  /** A part that came through better than was expected is no harm. */
  private unexplained(differences: Difference[]): HostNote[] {
    return differences.map(({ pointer, found }) => {
      const note = / (whole|attached)$/.test(found) ? this.note.routine : this.note.changed;
      return note({ code: UNEXPLAINED, reason: `${found}, for a reason that is not known`, pointer });
    });
  }

  private surprise(subject: string, found: string, expected: string): void {
    const { host, basis } = this.observation;
    const [real, known] = [basis.version ?? 'of an unknown version', HOSTS[host].basis.version];
    this.surprises.push(
      `In ${HOST_LABELS[host]} ${real}, for ${subject}, ${found}. What was measured on ${known} says: ${expected}.`,
    );
  }
}

/** `results` are in the order of the calls. No surprise means that the facts foresaw all of it. */
export async function compareWithFacts(observation: Observation, services: HostServices) {
  const comparison = new Comparison(observation);
  const tools = await comparison.tools();
  const results: SeenResult[] = [];
  for (const call of observation.calls) results.push(await comparison.result(call, tools, services));
  const { surprises } = comparison;
  const untold = surprises.splice(SURPRISES_TOLD).length;
  if (untold > 0) surprises.push(`It differs in ${formatCount(untold)} more.`);
  return { tools, results, surprises };
}
