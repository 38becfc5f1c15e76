import { createHash } from 'node:crypto';
import { NAME_FIX, type Offer, SHORTEN_NAME } from '../offer.ts';

const LONGEST_NAME = 128;
const REFUSED = /[^A-Za-z0-9_]/gu;

/** Codex keeps tools whose names clash or are too long, and ends each such name in a hash. */
export function nameAsCodex(offer: Offer): void {
  const { serverName } = offer.listing;
  const prefix = `${serverName.startsWith('mcp__') ? '' : 'mcp__'}${serverName}__`;
  offer.keepOneOfEachName('first', ({ from }) => from).rename(prefix, REFUSED);
  for (const tool of offer.tools) if (!tool.from) tool.name += '_';
  const uses = new Map<string, number>();
  for (const { name } of offer.tools) uses.set(name, (uses.get(name) ?? 0) + 1);
  offer.rewrite((tool) => {
    const clashes = uses.get(tool.name) !== 1;
    if (!clashes && tool.name.length <= LONGEST_NAME) return [];
    const identity = [serverName, serverName, '', tool.from, tool.from].join('\0');
    const ending = `_${createHash('sha1').update(identity).digest('hex').slice(0, 12)}`;
    tool.name = tool.name.slice(0, LONGEST_NAME - ending.length) + ending;
    const said = clashes
      ? { code: 'name-hashed', reason: 'its model must tell alike names apart by a hash', fix: NAME_FIX }
      : {
          code: 'name-cut',
          reason: `it cuts a name at ${LONGEST_NAME} characters, with its prefix`,
          ...SHORTEN_NAME,
        };
    return [offer.note.changed({ ...said, pointer: '/name' })];
  });
}
