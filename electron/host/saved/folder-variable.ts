// A saved call holds a path in its project so that it is the same in any checkout, on any system.

import { pathToFileURL } from 'node:url';

const VARIABLE = '${workspaceFolder}';
export const TEMP_VARIABLE = '${tempFolder}';
const IS_WINDOWS = process.platform === 'win32';
/** What can be the rest of a path on Windows. */
const REST_OF_PATH = /^[\\/][^:*?"<>|$\r\n]*/;

const withSeparator = (text: string, separator: string, variable: string) =>
  text
    .split(variable)
    .map((part, index) =>
      index === 0 ? part : part.replace(REST_OF_PATH, (rest) => rest.replace(/[\\/]/g, separator)),
    )
    .join(variable);

/** Not where it is the start of a longer name. */
const replaceFolder = (text: string, folder: string, variable: string) =>
  text.split(folder).reduce((joined, rest) => joined + (/^[\w.-]/.test(rest) ? folder : variable) + rest);

export function withFolderVariable(text: string, folder: string, isWindows = IS_WINDOWS, variable = VARIABLE): string {
  // A root is so short that it is in every path.
  if (folder.length <= 3) return text;
  if (!isWindows) return text.includes(folder) ? replaceFolder(text, folder, variable) : text;
  const linked = replaceFolder(text, pathToFileURL(folder, { windows: true }).href, `file://${variable}`);
  const spellings = [folder, folder.replaceAll('\\', '/')];
  return withSeparator(
    spellings.reduce((so, spelling) => replaceFolder(so, spelling, variable), linked),
    '/',
    variable,
  );
}

/** Readies a text for its variable to be filled in. */
export const withNativePaths = (text: string, folder: string, isWindows = IS_WINDOWS, variable = VARIABLE): string =>
  isWindows
    ? withSeparator(
        text.replaceAll(`file://${variable}`, () => pathToFileURL(folder, { windows: true }).href),
        '\\',
        variable,
      )
    : text;
