// A kept server's long output is cut for a reader with little room. It remembers the rest, so nothing runs twice.

import { joinWords } from '#shared/config/command-line.ts';
import { Fault } from '#shared/failure.ts';
import { formatCount } from '#shared/format.ts';
import { command } from './command.ts';
import { keptAs } from './kept/client.ts';
import { EXIT, printResult } from './report.ts';
import type { Target, TargetOptions } from './target.ts';

const PART_LENGTH = 6000;

function printPart(text: string, id: number, from: number, name: string): Promise<void> {
  const most = from + PART_LENGTH;
  if (text.length <= most) return printResult(text.slice(from));
  const lineEnd = text.lastIndexOf('\n', most - 1) + 1;
  const isInPair = (text.codePointAt(most - 1) ?? 0) > 0xffff;
  const end = lineEnd > most - PART_LENGTH / 4 ? lineEnd : most - Number(isInPair);
  const way = command().isModel
    ? `the tool "more" with ${JSON.stringify({ id, from: end })}`
    : `mcp-workbench more ${id} --from ${end} --server ${joinWords([name])} (--full gives all of it)`;
  const note = `[Cut: ${formatCount(text.length - end)} more characters. Next part: ${way}]`;
  return printResult(`${text.slice(from, end)}${end === lineEnd ? '' : '\n'}${note}\n`);
}

export function printLong(output: string | Uint8Array, { full }: TargetOptions): Promise<void> {
  const { kept, isModel, hide } = command();
  if (!kept || full || typeof output !== 'string' || output.length <= PART_LENGTH) return printResult(output);
  // Before it is cut, so that no part holds half of a secret.
  const text = isModel ? hide(output) : output;
  kept.outputs.set(++kept.lastOutput, text);
  return printPart(text, kept.lastOutput, 0, kept.name);
}

export async function more(id: number, target: Target, options: TargetOptions & { from?: number }): Promise<number> {
  const { outputs, name, host } = keptAs(target, options);
  const { from = 0, full, json } = options;
  const kept = outputs.get(id);
  if (kept === undefined) throw new Fault('configuration', `There is no output ${id}. Only the latest are kept.`);
  const text = command().isModel ? host.secrets.hide(kept) : kept;
  if (json) await printResult(`${JSON.stringify({ text: text.slice(from) })}\n`);
  else await (full ? printResult(text.slice(from)) : printPart(text, id, from, name));
  return EXIT.success;
}
