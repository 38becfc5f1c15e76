import { Fault } from '#shared/failure.ts';

/** The server refused a request unprocessed, because it no longer knows our session. */
export class SessionExpired extends Fault {}

/** The server answered a POST as the older HTTP+SSE transport does. */
export class SpeaksLegacySse extends Fault {}
