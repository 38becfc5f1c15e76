import { formatCount } from '#shared/format.ts';
import { APPS_CAPABILITY, deliver, documented } from './documented/common.ts';
import type { HostFacts } from './facts.ts';
import { HostOffer } from './measured/steps.ts';
import { notesOn } from './offer.ts';

const basis = documented();
const RESULT_CHARACTERS = 150_000;

/** On the web and on the desktop. What it does to names and schemas is not published. */
export const claude: HostFacts = {
  basis,
  handshake: {
    clientInfo: { name: 'claude-ai', version: '0.1.0' },
    asksForModern: true,
    protocolVersion: '2025-11-25',
    capabilities: APPS_CAPABILITY,
  },
  transports: ['stdio', 'http', 'sse'],
  apps: {
    displayModes: ['inline', 'fullscreen'],
    inlineWidth: 720,
    tallestInline: 5000,
    lacks: [],
    ignores: ['frameDomains', 'baseUriDomains'],
    basis,
  },
  callTimeoutMs: 240_000,
  seeTools: (listing) => new HostOffer(listing, basis).hideAppTools().done(),
  seeResult(exchange) {
    const seen = deliver(exchange, 'text', basis);
    const length = seen.content.reduce((sum, { text }) => sum + (typeof text === 'string' ? text.length : 0), 0);
    const tooLong = notesOn(basis).lost({
      code: 'result-too-long',
      reason: `it takes about ${formatCount(RESULT_CHARACTERS)} characters of a result`,
      fix: 'Page the data, or let an argument narrow it.',
      pointer: '/content',
    });
    return length > RESULT_CHARACTERS ? { ...seen, notes: [...seen.notes, tooLong] } : seen;
  },
};
