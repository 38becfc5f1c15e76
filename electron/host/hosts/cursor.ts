import { isVisibleTo } from '#shared/items.ts';
import { APPS_CAPABILITY, deliver, documented } from './documented/common.ts';
import type { HostFacts } from './facts.ts';
import { notesOn, Offer } from './offer.ts';

const basis = documented();
const { changed } = notesOn(basis);
const LONGEST_WITH_SERVER = 60;

const NAME_CUT = changed({
  code: 'name-cut',
  reason: `it cuts a name of over ${LONGEST_WITH_SERVER} characters, with the server's, and ends it in a hash that is not shown here`,
  fix: 'Shorten the name.',
  pointer: '/name',
});
const APP_TOOL_OFFERED = changed({
  code: 'app-only-offered',
  reason: 'its model can call a tool that is meant only for an App',
  fix: 'Make it safe for a model to call.',
  pointer: '/_meta/ui/visibility',
});

export const cursor: HostFacts = {
  basis,
  handshake: {
    clientInfo: { name: 'cursor-vscode', version: '1.0.0' },
    asksForModern: false,
    protocolVersion: '2025-11-25',
    capabilities: { elicitation: { form: {} }, roots: {}, ...APPS_CAPABILITY },
  },
  transports: ['stdio', 'http', 'sse'],
  apps: {
    displayModes: ['inline'],
    inlineWidth: 649,
    tallestInline: 800,
    lacks: ['message', 'updateModelContext'],
    blocks: ['eval', 'wasm', 'blob-worker', 'blob-image'],
    basis,
  },
  seeTools: (listing) =>
    new Offer(listing)
      .rewrite((tool) => {
        tool.name = tool.from.slice(0, Math.max(1, LONGEST_WITH_SERVER - listing.serverName.length));
        return [tool.name !== tool.from && NAME_CUT, !isVisibleTo('model', tool.given) && APP_TOOL_OFFERED];
      })
      .done(),
  seeResult: (exchange) => deliver(exchange, 'text', basis),
};
