// The steps that more than one host takes a server's tools through.

import { formatCount, formatDuration, truncate } from '#shared/format.ts';
import type { Basis, HostNote, LostTool, SeenTool } from '#shared/hosts.ts';
import { isVisibleTo } from '#shared/items.ts';
import { asObject, asString, isObject, type JsonObject, pointerPath } from '#shared/json.ts';
import type { HostFacts, Listing } from './facts.ts';
import type { Flaw, Shape } from './shapes.ts';

const TOOLS_AT_A_TIME = 50;

export type Said = Omit<HostNote, 'effect' | 'basis'> & { basis?: Basis };

/** A tool on its way to a model. `given` is the server's own, and is never changed. */
export type Candidate = SeenTool & { given: JsonObject; page: number };

/** Makes notes on one host's basis. */
export function notesOn(basis: Basis) {
  const noting =
    (effect: HostNote['effect']) =>
    (said: Said): HostNote => ({ basis, ...said, effect });
  return { lost: noting('lost'), changed: noting('changed'), routine: noting('routine') };
}

const labelOf = ({ from, index }: Candidate) => (from ? truncate(from, 64) : `tool ${formatCount(index + 1)}`);

const ONE_PAGE = 'List every tool on one page.';
export const STRAY_OUTPUT_FIX = 'Write logs to stderr, and nothing but messages to stdout.';
export const NAME_FIX = 'Use only letters, digits and _ in the name.';

export const SHORTEN_NAME = { fix: 'Shorten the name.', pointer: '/name' };

export const needsTasks = (tool: JsonObject) => asObject(tool.execution).taskSupport === 'required';
export const NEEDS_TASKS = {
  code: 'needs-tasks',
  reason: 'it fails each call of a tool that must run as a task',
  fix: 'Make taskSupport "optional".',
  pointer: '/execution/taskSupport',
};

/** `what` follows a tool's name. */
export function describeFlaw({ pointer, wanted }: Flaw) {
  const path = truncate(pointerPath(pointer).join('.'), 100);
  return path
    ? { what: `has no valid ${path}`, fix: `Make ${path} ${wanted}.`, pointer }
    : { what: 'is not an object', fix: 'List only tools.', pointer };
}

/** A server's tools, as a host takes them through its steps. */
export class Offer {
  tools: Candidate[];
  instructions?: string;
  readonly notes: HostNote[] = [];
  private readonly note: ReturnType<typeof notesOn>;
  private readonly lost: LostTool[] = [];

  constructor(
    readonly listing: Listing,
    private readonly facts: HostFacts,
  ) {
    this.note = notesOn(facts.basis);
    this.instructions = listing.instructions;
    this.tools = listing.pages
      .flatMap((tools, page) => tools.map((tool) => ({ given: asObject(tool), page })))
      .map(({ given, page }, index) => {
        const from = asString(given.name) ?? '';
        const [description, { inputSchema }] = [asString(given.description), given];
        return { given, page, index, from, name: from, description, inputSchema, notes: [] };
      });
  }

  /** Loses each tool for which there is a note. */
  drop(why: (tool: Candidate) => HostNote | undefined | false): this {
    this.tools = this.tools.filter((tool) => {
      const note = why(tool);
      if (note) this.lost.push({ from: tool.from, index: tool.index, ...note });
      return !note;
    });
    return this;
  }

  /** `rewrite` replaces a tool's name, description or schema, and returns what it has to say of that. */
  rewrite(rewrite: (tool: Candidate) => (HostNote | undefined | false)[]): this {
    for (const tool of this.tools) for (const note of rewrite(tool)) if (note) tool.notes.push(note);
    return this;
  }

  /** For costly steps that concern each tool alone. Whoever runs them may let other work go on at each yield. */
  *inBatches(steps: () => unknown): Generator<void> {
    const [waiting, kept] = [this.tools, [] as Candidate[]];
    for (let start = 0; start < waiting.length; start += TOOLS_AT_A_TIME) {
      this.tools = waiting.slice(start, start + TOOLS_AT_A_TIME);
      steps();
      kept.push(...this.tools);
      yield;
    }
    this.tools = kept;
  }

  lose(why: (tool: Candidate) => Said | undefined | false): this {
    return this.drop((tool) => {
      const said = why(tool);
      return said && this.note.lost(said);
    });
  }

  /** The host never gets to know the server. */
  private loseServer(said: Said | undefined | false): this {
    if (!said) return this;
    this.instructions = undefined;
    return this.lose(() => said);
  }

  connect(patienceMs: number): this {
    const { transport, startMs = 0, strayOutput } = this.listing;
    return this.loseServer(
      !this.facts.transports.includes(transport) && {
        code: 'transport',
        reason: `it does not connect over ${transport === 'stdio' ? transport : transport.toUpperCase()}`,
        fix: 'Serve Streamable HTTP.',
      },
    )
      .loseServer(
        strayOutput?.includes('glued') && {
          code: 'stray-output',
          reason: 'it cannot read a message that follows stray output on the same line',
          fix: STRAY_OUTPUT_FIX,
        },
      )
      .loseServer(
        startMs > patienceMs && {
          code: 'slow-start',
          reason: `it waits only ${formatDuration(patienceMs)} for a server to start`,
          fix: 'Answer the handshake first, and do slow work on first use.',
        },
      );
  }

  readPages(most: number): this {
    const said = {
      code: most === 1 ? 'first-page-only' : 'too-many-pages',
      reason: `it reads only the first ${most === 1 ? 'page' : `${most} pages`}`,
      fix: ONE_PAGE,
    };
    return this.lose(({ page }) => page >= most && said);
  }

  refuseOverPages(most: number): this {
    const reason = `it refuses a list of over ${formatCount(most)} pages`;
    return this.lose(() => this.listing.pages.length > most && { code: 'too-many-pages', reason, fix: ONE_PAGE });
  }

  /** For a host that takes this `nextCursor` on the last page that it reads for anything but the end. */
  refuseCursor(cursor: null | '', frame = this.listing.frames.at(-1)): this {
    const reason = `it refuses the whole list, as its nextCursor is ${cursor === null ? 'null' : 'empty'}`;
    const said = { code: 'list-refused', reason, fix: 'Leave nextCursor out of the last page.' };
    return this.lose(() => frame?.nextCursor === cursor && said);
  }

  needToolsDeclared(): this {
    const { capabilities } = this.listing.opening;
    return this.lose(
      () =>
        isObject(capabilities) &&
        !capabilities.tools && {
          code: 'tools-undeclared',
          reason: 'it asks for no tools where the server does not declare that capability',
          fix: 'Add "tools": {} to the capabilities.',
        },
    );
  }

  /** Of each tool that is left, by its index. */
  flaws(shape: Shape): Map<number, Flaw | undefined> {
    const listed = this.listing.pages.flat();
    return new Map(this.tools.map(({ index }) => [index, shape(listed[index])]));
  }

  /** One tool that the host cannot read costs it the whole list. */
  loseAllUnless(shape: Shape): this {
    const flaws = this.flaws(shape);
    const blame = (culprit: Candidate) => {
      const flaw = flaws.get(culprit.index);
      if (!flaw) return undefined;
      const { what, fix, pointer } = describeFlaw(flaw);
      const label = labelOf(culprit);
      const reason = `it refuses the whole list, as ${label} ${what}`;
      return { code: 'list-refused', reason, fix: `Correct ${label}. ${fix}`, pointer };
    };
    const culprit = this.tools.find(({ index }) => flaws.get(index));
    const first = culprit && blame(culprit);
    return first ? this.lose((tool) => blame(tool) ?? { ...first, pointer: undefined }) : this;
  }

  hideAppTools(isHidden = (tool: JsonObject) => !isVisibleTo('model', tool, false)): this {
    const hidden = this.note.routine({ code: 'app-only', reason: 'it is only for its App' });
    const exposed = this.note.changed({
      code: 'app-only-offered',
      reason: 'its model can call a tool that only "openai/visibility" keeps for an App',
      fix: 'Set _meta.ui.visibility to ["app"] as well.',
      pointer: '/_meta/openai~1visibility',
    });
    return this.drop(({ given }) => isHidden(given) && hidden).rewrite(({ given }) => [
      !isVisibleTo('model', given) && exposed,
    ]);
  }

  /** What a host on SDK 1 offers though it should not. */
  offerUnfitTools(): this {
    const exposed = this.note.changed({
      code: 'app-only-offered',
      reason: 'its model can call a tool that is meant only for an App',
      fix: 'List the tool only to clients that declare Apps, or make it safe for a model to call.',
      pointer: '/_meta/ui/visibility',
    });
    const uncallable = this.note.changed(NEEDS_TASKS);
    return this.rewrite(({ given }) => [!isVisibleTo('model', given) && exposed, needsTasks(given) && uncallable]);
  }

  /** Adds the prefix, and puts _ for each character that `refused` matches. */
  rename(prefix: string, refused: RegExp): this {
    const prefixed = this.note.routine({ code: 'prefix', reason: "it puts the server's name before the tool's" });
    const respelled = this.note.routine({
      code: 'name-respelled',
      reason: 'it puts _ for characters that it does not take in a name',
      fix: NAME_FIX,
      pointer: '/name',
    });
    return this.rewrite((tool) => {
      tool.name = `${prefix}${tool.name}`.replace(refused, '_');
      return [prefixed, !tool.name.endsWith(tool.from) && respelled];
    });
  }

  keepOneOfEachName(which: 'first' | 'last', nameOf = (tool: Candidate) => tool.name): this {
    const inOrder = which === 'last' ? this.tools : [...this.tools].reverse();
    const winners = new Map(inOrder.map((tool) => [nameOf(tool), tool]));
    return this.lose((tool) => {
      const winner = winners.get(nameOf(tool)) ?? tool;
      if (winner === tool) return undefined;
      const reason =
        winner.from === tool.from
          ? `it keeps only the ${which} tool named ${labelOf(tool)}`
          : `it gives ${labelOf(winner)} the same name, and keeps only that one`;
      return { code: 'name-clash', reason, fix: 'Rename one of the two.', pointer: '/name' };
    });
  }

  done() {
    const { instructions, notes } = this;
    const tools = this.tools.map(({ given: _, page: __, ...tool }) => tool);
    return { tools, lost: this.lost.sort((a, b) => a.index - b.index), instructions, notes };
  }
}
