// Holds our model of a host against a run of its program, to the letter. `--real` itself overlooks a host's wording.

import { isDeepStrictEqual } from 'node:util';
import { outputIssuesOf } from '../../electron/host/as-host/seeing.ts';
import { checkSchema } from '../../electron/host/checks/schema.ts';
import { REWRITES, seeResult, seeTools } from '../../electron/host/hosts/rewrites.ts';

const plain = (value) => JSON.parse(JSON.stringify(value ?? null));

/** Our text has ‹…› where the host writes what cannot be foretold. A path is one word. */
function isSameText(real: string, ours: string) {
  const [first, ...pieces] = ours.split(/(‹[^›]*›)/);
  let at = real.startsWith(first) ? first.length : -1;
  for (let piece = 0; piece < pieces.length && at >= 0; piece += 2) {
    const [gap, after] = [pieces[piece], pieces[piece + 1]];
    const found =
      piece + 2 === pieces.length ? (real.endsWith(after) ? real.length - after.length : -1) : real.indexOf(after, at);
    if (found < at || (gap === '‹file›' && /\s/.test(real.slice(at, found)))) return false;
    at = found + after.length;
  }
  return at === real.length;
}

function differences(real, ours, at: string): string[] {
  if (isDeepStrictEqual(real, ours)) return [];
  if (typeof real === 'string' && typeof ours === 'string') {
    if (isSameText(real, ours)) return [];
    const from = Math.max(0, real.split('').findIndex((unit, index) => unit !== ours[index]) - 30);
    const [its, our] = [real, ours].map((text) => `${JSON.stringify(text.slice(from, from + 160))} of ${text.length}`);
    return [`${at}, from ${from}: really ${its}, but ours is ${our}`];
  }
  if (
    real &&
    ours &&
    typeof real === 'object' &&
    typeof ours === 'object' &&
    Array.isArray(real) === Array.isArray(ours)
  )
    return Object.keys({ ...real, ...ours }).flatMap((key) => differences(real[key], ours[key], `${at}/${key}`));
  return [`${at}: really ${JSON.stringify(real)?.slice(0, 160)}, but ours is ${JSON.stringify(ours)?.slice(0, 160)}`];
}

/** Descriptions and schemas show which tool has a name. Only the host knows more than that. */
const byName = (tools) =>
  Object.fromEntries(tools.map(({ name, description, inputSchema }) => [name, { description, inputSchema }]));

export async function mismatchesIn({ host, listing, tools, instructions, calls }) {
  const ours = seeTools(host, listing);
  const found = [
    ...differences(plain(byName(tools)), plain(byName(ours.tools)), 'tools'),
    ...differences(instructions?.trim(), ours.instructions?.trim() || undefined, 'instructions'),
  ];
  const { serverName, pages } = listing;
  for (const { name, arguments: written, sent, told, reply, isModern = listing.isModern } of calls) {
    if (!told) continue;
    const tool = pages.flat().find((each) => each?.name === name);
    const response = reply?.message ?? {};
    const outputIssues = await outputIssuesOf(tool, response, {
      checkSchema: async (schema, value) => checkSchema(schema, value),
    } as never);
    const { content, isError } = seeResult(host, { serverName, tool, response, isModern, outputIssues });
    found.push(...differences(told, plain({ content, isError }), `result of ${name}`));
    const values = JSON.parse(written);
    if (sent)
      found.push(...differences(sent, REWRITES[host].sendArguments?.(values, tool) ?? values, `arguments of ${name}`));
  }
  return found;
}
