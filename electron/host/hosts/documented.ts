// The hosts that publish little of what they do to tools and results, and nothing of names and schemas.

import { formatCount } from '#shared/format.ts';
import { isVisibleTo } from '#shared/items.ts';
import { textOf } from './delivery.ts';
import { documented } from './hosts.ts';
import { notesOn } from './offer.ts';
import type { Rewrites } from './rewrites.ts';

const { lost, changed } = notesOn(documented());

const CLAUDE_RESULT_CHARACTERS = 150_000;
const RESULT_TOO_LONG = lost({
  code: 'result-too-long',
  reason: `it takes about ${formatCount(CLAUDE_RESULT_CHARACTERS)} characters of a result`,
  fix: 'Page the data, or let an argument narrow it.',
  pointer: '/content',
});

/** On the web and on the desktop. */
export const claude: Rewrites = {
  seeTools: (offer) => void offer.hideAppTools(),
  seeResult(delivery) {
    const seen = delivery.giving('text');
    const length = seen.content.reduce((sum, block) => sum + textOf(block).length, 0);
    return length > CLAUDE_RESULT_CHARACTERS ? { ...seen, notes: [...seen.notes, RESULT_TOO_LONG] } : seen;
  },
};

const ONLY_HTTP = changed({
  code: 'transport',
  reason: 'it reaches a server only over HTTP',
  fix: 'Serve Streamable HTTP at a public https address.',
});

export const chatgpt: Rewrites = {
  seeTools(offer) {
    offer.hideAppTools((tool) => !isVisibleTo('model', tool));
    // No tool counts as lost, since a server that is tried over stdio is often served over HTTP.
    if (offer.listing.transport === 'stdio') offer.notes.push(ONLY_HTTP);
  },
  seeResult: (delivery) => delivery.giving('both'),
};

const CURSOR_LONGEST_WITH_SERVER = 60;
const NAME_CUT = changed({
  code: 'name-cut',
  reason: `it cuts a name of over ${CURSOR_LONGEST_WITH_SERVER} characters, with the server's, and ends it in a hash that is not shown here`,
  fix: 'Shorten the name.',
  pointer: '/name',
});
const APP_TOOL_OFFERED = changed({
  code: 'app-only-offered',
  reason: 'its model can call a tool that is meant only for an App',
  fix: 'Make it safe for a model to call.',
  pointer: '/_meta/ui/visibility',
});

export const cursor: Rewrites = {
  seeTools(offer) {
    offer.rewrite((tool) => {
      tool.name = tool.from.slice(0, Math.max(1, CURSOR_LONGEST_WITH_SERVER - offer.listing.serverName.length));
      return [tool.name !== tool.from && NAME_CUT, !isVisibleTo('model', tool.given) && APP_TOOL_OFFERED];
    });
  },
  seeResult: (delivery) => delivery.giving('text'),
};
