import { isVisibleTo } from '#shared/items.ts';
import { APPS_CAPABILITY, deliver, documented } from './documented/common.ts';
import type { HostFacts } from './facts.ts';
import { HostOffer } from './measured/steps.ts';
import { notesOn } from './offer.ts';

const basis = documented();

/** What it does to names and schemas is not published. */
export const chatgpt: HostFacts = {
  basis,
  handshake: {
    clientInfo: { name: 'openai-mcp', version: '1.0.0' },
    asksForModern: true,
    protocolVersion: '2025-11-25',
    capabilities: APPS_CAPABILITY,
  },
  transports: ['http'],
  apps: {
    displayModes: ['inline', 'fullscreen'],
    inlineWidth: 768,
    lacks: ['downloadFile', 'appTools'],
    hasOpenAi: true,
    grants: ['microphone'],
    basis,
  },
  seeTools(listing) {
    const offer = new HostOffer(listing, basis).hideAppTools((tool) => !isVisibleTo('model', tool));
    // No tool counts as lost, since a server that is tried over stdio is often served over HTTP.
    if (listing.transport === 'stdio')
      offer.notes.push(
        notesOn(basis).changed({
          code: 'transport',
          reason: 'it reaches a server only over HTTP',
          fix: 'Serve Streamable HTTP at a public https address.',
        }),
      );
    return offer.done();
  },
  seeResult: (exchange) => deliver(exchange, 'both', basis),
};
