import { useEffect, useRef } from 'react';
import { useStable } from '../ui/hooks.ts';
import type { JsonEditorProps } from './JsonEditor.tsx';
import { monaco, setSchema } from './monaco.ts';

let lastModel = 0;

export default function MonacoEditor({ label, text, schema, onChange }: JsonEditorProps) {
  const container = useRef<HTMLDivElement>(null);
  const editor = useRef<monaco.editor.IStandaloneCodeEditor>(null);
  const current = useStable(() => text);
  const report = useStable((edited: string) => edited !== text && onChange(edited));
  /** What was typed and has not come back as `text` yet. */
  const reported = useRef(new Set<string>()).current;

  useEffect(() => {
    const model = monaco.editor.createModel(
      current(),
      'json',
      monaco.Uri.parse(`inmemory://editor/${++lastModel}.json`),
    );
    const created = monaco.editor.create(container.current as HTMLElement, {
      model,
      ariaLabel: label,
      automaticLayout: true,
      fixedOverflowWidgets: true,
      minimap: { enabled: false },
      stickyScroll: { enabled: false },
      bracketPairColorization: { enabled: false },
      fontFamily: getComputedStyle(document.body).getPropertyValue('--mono'),
      fontSize: 12,
      lineNumbersMinChars: 3,
      padding: { top: 10 },
      renderLineHighlight: 'none',
      scrollBeyondLastLine: false,
      scrollbar: { verticalScrollbarSize: 8, useShadows: false },
      overviewRulerLanes: 0,
      quickSuggestions: { strings: true, other: true },
      wordBasedSuggestions: 'off',
      wordWrap: 'on',
      links: false,
      tabSize: 2,
    });
    editor.current = created;
    model.onDidChangeContent(() => {
      reported.add(model.getValue());
      report(model.getValue());
    });
    return () => {
      setSchema(model, undefined);
      created.dispose();
      model.dispose();
    };
  }, [label, current, report, reported]);

  useEffect(() => {
    const model = editor.current?.getModel();
    if (model && schema) setSchema(model, JSON.parse(schema));
  }, [schema]);

  useEffect(() => {
    const model = editor.current?.getModel();
    if (!model) return;
    if (model.getValue() === text) reported.clear();
    else if (!reported.has(text))
      model.pushEditOperations([], [{ range: model.getFullModelRange(), text }], () => null);
  }, [text, reported]);

  return <div ref={container} className="pane" />;
}
