import { own } from '#shared/json.ts';

/** Monaco's name for a language, with the extensions and MIME subtypes that stand for it. */
const ALIASES = {
  c: 'h',
  cpp: 'cc cxx hpp c++',
  csharp: 'cs',
  css: '',
  dockerfile: '',
  go: '',
  graphql: 'gql',
  hcl: 'tf',
  html: 'htm',
  ini: 'toml',
  java: '',
  javascript: 'js mjs cjs jsx ecmascript',
  kotlin: 'kt',
  lua: '',
  php: '',
  powershell: 'ps1',
  proto: 'protobuf',
  python: 'py',
  ruby: 'rb',
  rust: 'rs',
  scss: '',
  shell: 'sh bash zsh shellscript',
  sql: '',
  swift: '',
  typescript: 'ts mts tsx',
  xml: '',
  yaml: 'yml',
};

const LANGUAGES: Record<string, string> = Object.fromEntries(
  Object.entries(ALIASES).flatMap(([language, aliases]) =>
    `${language} ${aliases}`
      .trim()
      .split(' ')
      .map((alias) => [alias, language]),
  ),
);

/** Known without loading Monaco, which is large. */
export function codeLanguage(mimeType = '', fileName = ''): string | undefined {
  const subtype = /(?:\/(?:x-)?|\+)([\w+]+)\s*(?:;|$)/.exec(mimeType.toLowerCase())?.[1];
  const extension = /\.(\w+)$/.exec(fileName.toLowerCase())?.[1];
  return own(LANGUAGES, subtype ?? '') ?? own(LANGUAGES, extension ?? '');
}
