import type { Definition } from '#shared/config/definition.ts';
import type { ProtocolChoice } from '#shared/mcp.ts';

/** What a launch asks the window to do. */
export interface OpenRequest {
  folder?: string;
  /** A definition, or the name of a configured server. */
  target?: Definition | string;
  protocol?: ProtocolChoice;
  profile?: string;
  link?: string;
}

export const LINK_SCHEME = 'mcp-workbench';

/** Whoever wrote a link may have smuggled arguments in beside it, so a launch by link has no others. */
export const linkAmong = (args: string[]) =>
  args.find((argument) => argument.toLowerCase().startsWith(`${LINK_SCHEME}:`));

/** Switches that Chromium, Electron, desktops and test drivers put on the command line. */
const ELECTRON_SWITCH =
  /^(--(no-sandbox|no-zygote|inspect|remote-|ozone-|enable-|disable-|force-|use-|password-store|user-data-dir|lang=|js-flags|headless|gtk-version|proxy-|log-|v=|in-process-gpu|allow-)|-psn_)/;

/** The arguments that are ours. `electron .` also has the path of the app among them. */
export function withoutElectronArguments(argv: string[], isDefaultApp: boolean | undefined): string[] {
  const end = argv.includes('--') ? argv.indexOf('--') : argv.length;
  const ours = argv.slice(1, end).filter((argument) => !ELECTRON_SWITCH.test(argument));
  // Playwright preloads a script of its own.
  if (ours[0] === '-r') ours.splice(0, 2);
  return [...ours.slice(isDefaultApp ? 1 : 0), ...argv.slice(end)];
}
