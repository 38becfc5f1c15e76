import type { Definition } from '#shared/config/definition.ts';
import type { TargetOptions } from './target.ts';

/** What a launch asks the window to do. */
export interface OpenRequest
  extends Pick<TargetOptions, 'config' | 'input' | 'profile' | 'protocol' | 'timeout' | 'trust'> {
  folder?: string;
  /** A definition, or the name of a configured server. */
  target?: Definition | string;
  link?: string;
}

export const LINK_SCHEME = 'mcp-workbench';

/** Whoever wrote a link may have smuggled arguments in beside it, so a launch by link has no others. */
export const linkAmong = (args: string[]) =>
  args.find((argument) => argument.toLowerCase().startsWith(`${LINK_SCHEME}:`));

/** The arguments after the program. `electron .` also has the path of the app among them. */
export function electronArguments(argv: string[], isDefaultApp: boolean | undefined): string[] {
  const args = argv.slice(1);
  // Electron's own -r takes the word after it.
  const appPath = args.findIndex((argument, index) => !argument.startsWith('-') && args[index - 1] !== '-r');
  return isDefaultApp ? args.slice(appPath + 1) : args;
}
