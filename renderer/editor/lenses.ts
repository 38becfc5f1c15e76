import type { Lens } from './JsonEditor.tsx';
import { monaco } from './monaco.ts';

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
monaco.languages.registerCodeLensProvider('json', provider);

export function setLenses(model: monaco.editor.ITextModel, lenses: Lens[]): void {
  lensesByModel.set(model, lenses);
  changes.fire(provider);
}
