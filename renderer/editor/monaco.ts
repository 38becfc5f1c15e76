import * as monaco from 'monaco-editor/editor';
import EditorWorker from 'monaco-editor/editor/editor.worker?worker';
import { followDarkness, isDark } from '../ui/hooks.ts';
import type { Lens } from './JsonEditor.tsx';
// Picking single features breaks completion: JSON mode loads the rest late anyway.
import 'monaco-editor/features/register.all';
import JsonWorker from 'monaco-editor/languages/features/json/json.worker?worker';
import { jsonDefaults } from 'monaco-editor/languages/features/json/register';

self.MonacoEnvironment = { getWorker: (_, label) => (label === 'json' ? new JsonWorker() : new EditorWorker()) };

// JSON mode's own tokenizer reads all of a minified line at each key. A Monarch one leaves a very long line uncoloured.
jsonDefaults.setModeConfiguration({ ...jsonDefaults.modeConfiguration, tokens: false });
monaco.languages.setMonarchTokensProvider('json', {
  tokenizer: {
    root: [
      [/"(\\.|[^"\\])*"(?=\s*:)/, 'string.key'],
      [/"(\\.|[^"\\])*"?/, 'string.value'],
      [/-?\d[\d.eE+-]*/, 'number'],
      [/true|false|null/, 'keyword'],
      [/[{}[\],:]/, 'delimiter'],
      [/\/\/.*/, 'comment'],
      [/\/\*/, 'comment', '@comment'],
    ],
    comment: [
      [/\*\//, 'comment', '@pop'],
      [/./, 'comment'],
    ],
  },
});

const palettes = {
  light: { base: 'vs', surface: '#ffffff', key: '1c1e26', string: '0e6b4d', number: '99490a', keyword: '7a35b8' },
  dark: { base: 'vs-dark', surface: '#17181c', key: 'e3e4ea', string: '8fd6b0', number: 'f2b183', keyword: 'cfa5f5' },
} as const;

for (const [name, { base, surface, key, string, number, keyword }] of Object.entries(palettes)) {
  const soft = name === 'dark' ? '#9da1b0' : '#5c6070';
  const colours = {
    'string.key.json': key,
    'string.value.json': string,
    number,
    'keyword.json': keyword,
    delimiter: soft,
  };
  monaco.editor.defineTheme(name, {
    base,
    inherit: true,
    rules: Object.entries(colours).map(([token, foreground]) => ({ token, foreground })),
    colors: {
      'editor.background': surface,
      'editorLineNumber.foreground': soft,
      'editorCodeLens.foreground': soft,
    },
  });
}

const followTheme = () => monaco.editor.setTheme(isDark() ? 'dark' : 'light');
followDarkness(followTheme);
followTheme();

export const commonOptions = (): monaco.editor.IStandaloneEditorConstructionOptions => ({
  automaticLayout: true,
  fixedOverflowWidgets: true,
  minimap: { enabled: false },
  stickyScroll: { enabled: false },
  fontFamily: getComputedStyle(document.body).getPropertyValue('--mono'),
  fontSize: 12,
  lineNumbersMinChars: 3,
  padding: { top: 10 },
  renderLineHighlight: 'none',
  scrollBeyondLastLine: false,
  overviewRulerLanes: 0,
  links: false,
  // Tab leaves the editor, as it does any other field.
  tabFocusMode: true,
  tabSize: 2,
});

const schemas = new Map<string, unknown>();

/** Gives a model its schema, or takes it away. References to other documents are never fetched. */
export function setSchema(model: monaco.editor.ITextModel, schema: unknown): void {
  if (schema === undefined) schemas.delete(model.uri.toString());
  else schemas.set(model.uri.toString(), schema);
  jsonDefaults.setDiagnosticsOptions({
    validate: true,
    enableSchemaRequest: false,
    schemaRequest: 'ignore',
    schemaValidation: 'warning',
    schemas: [...schemas].map(([uri, content]) => ({ uri: `${uri}.schema`, fileMatch: [uri], schema: content })),
  });
}

const RUN_LENS = 'workbench.runLens';
const lensesByModel = new WeakMap<monaco.editor.ITextModel, Lens[]>();
const changes = new monaco.Emitter<monaco.languages.CodeLensProvider>();

const provider: monaco.languages.CodeLensProvider = {
  onDidChange: changes.event,
  provideCodeLenses: (model) => ({
    lenses: (lensesByModel.get(model) ?? []).map(({ line, title, run }) => ({
      range: new monaco.Range(line, 1, line, 1),
      command: { id: RUN_LENS, title, arguments: [run] },
    })),
  }),
};

monaco.editor.registerCommand(RUN_LENS, (_, run: Lens['run']) => run());
monaco.languages.registerCodeLensProvider(['json', 'plaintext'], provider);

export function setLenses(model: monaco.editor.ITextModel, lenses: Lens[]): void {
  lensesByModel.set(model, lenses);
  changes.fire(provider);
}

export { monaco };
