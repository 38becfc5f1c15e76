import { type Finding, findingOf, type RuleCode } from '#shared/checks.ts';
import { formatCount, truncate } from '#shared/format.ts';
import { describeBasis, HOST_LABELS, type HostNote, type SeenTools } from '#shared/hosts.ts';
import { matters } from '../as-host/verdict.ts';

const NAMED_TOOLS = 3;

/** The causes that are rules of their own, and so are said unasked and can be switched off by themselves. */
const RULE_OF_CAUSE: Partial<Record<string, RuleCode>> = {
  'name-too-long': 'tool-name',
  'name-cut': 'tool-name',
  'name-hashed': 'tool-name',
  'name-clash': 'tool-name',
  'parameter-name': 'property-name',
  'root-union': 'root-union',
  'array-without-items': 'array-without-items',
  'too-many-tools': 'too-many-tools',
};

type Noted = HostNote & { from: string; index: number };

function placeOf(notes: Noted[]): string {
  const names = [...new Map(notes.map(({ index, from }) => [index, truncate(from, 200) || `#${index + 1}`])).values()];
  const pointer = notes.length === 1 && notes[0]?.pointer;
  if (names.length === 1) return `tool ${names[0]}${pointer ? `, ${truncate(pointer, 200)}` : ''}`;
  const more = names.length > NAMED_TOOLS ? ` and ${formatCount(names.length - NAMED_TOOLS)} more` : '';
  return `tools ${names.slice(0, NAMED_TOOLS).join(', ')}${more}`;
}

/** One finding for each cause, however many tools it hits. `keys` are those of the listed tools, in order. */
export function hostFindings({ host, tools, lost, notes }: SeenTools, keys: string[]): Finding[] {
  const finding = ({ code: cause, reason, fix, basis }: HostNote, code: RuleCode, what: string, place: string) =>
    findingOf(code, `${HOST_LABELS[host]}${what}: ${reason} (${describeBasis(basis)}).`, { host, cause, fix, place });
  const byCause = new Map<string, [Noted, ...Noted[]]>();
  const changes = tools.flatMap(({ from, index, notes }) => notes.map((note) => ({ ...note, from, index })));
  const losses = new Set<Noted>(lost);
  for (const note of [...lost, ...changes].filter(matters)) {
    const cause = `${losses.has(note)} ${note.code} ${note.reason}`;
    const alike = byCause.get(cause);
    if (alike) alike.push(note);
    else byCause.set(cause, [note]);
  }
  const ofTools = [...byCause.values()].map((all): Finding => {
    const [first] = all;
    const hit = [...new Set(all.map(({ index }) => keys[index] ?? ''))];
    const [code, verb] = losses.has(first) ? (['lost-tool', 'loses'] as const) : (['changed-tool', 'changes'] as const);
    return {
      ...finding(first, code, ` ${verb} ${hit.length === 1 ? 'it' : 'them'}`, placeOf(all)),
      tools: hit,
      item: { kind: 'tools', key: hit[0] ?? '' },
    };
  });
  return [...ofTools, ...notes.filter(matters).map((note) => finding(note, 'changed-server', '', 'the server'))];
}

/** What is said unasked: every lost tool, as a warning, and no change that a sound server may well have. */
export const unaskedFindings = (findings: Finding[]): Finding[] =>
  findings
    .map((finding): Finding => ({ ...finding, level: 'warning', code: ruleOf(finding) }))
    .filter(({ code }) => !code.startsWith('changed-'));

const ruleOf = ({ code, cause = '' }: Finding) => RULE_OF_CAUSE[cause] ?? code;

export const isSwitchedOff = (finding: Finding, off: string[]) =>
  off.includes(finding.code) || off.includes(ruleOf(finding));
