import { useEffect, useRef } from 'react';
import type { ConfigProblem } from '#shared/config/definition.ts';
import { useStable } from '../ui/hooks.ts';
import type { JsonEditorProps } from './JsonEditor.tsx';
import { commonOptions, monaco, setLenses, setSchema } from './monaco.ts';

const SEVERITIES = {
  error: monaco.MarkerSeverity.Error,
  warning: monaco.MarkerSeverity.Warning,
  info: monaco.MarkerSeverity.Info,
};

let lastModel = 0;

/** Monaco marks JSON's syntax errors itself. */
function toMarker(model: monaco.editor.ITextModel, { code, level, message, line = 1, column = 1 }: ConfigProblem) {
  if ((code === 'parse-error' && model.getLanguageId() === 'json') || line > model.getLineCount()) return [];
  const token = /^("(\\.|[^"\\])*"|\S*)/.exec(model.getLineContent(line).slice(column - 1))?.[0] ?? '';
  return {
    code,
    message,
    severity: SEVERITIES[level],
    startLineNumber: line,
    endLineNumber: line,
    startColumn: column,
    endColumn: column + token.length,
  };
}

export default function MonacoEditor(props: JsonEditorProps) {
  const { label, text, isPlain, schema, onChange, problems, lenses, revealed } = props;
  const container = useRef<HTMLDivElement>(null);
  const editor = useRef<monaco.editor.IStandaloneCodeEditor>(null);
  const current = useStable(() => text);
  const report = useStable((edited: string) => edited !== text && onChange(edited));
  /** What was typed and has not come back as `text` yet. */
  const reported = useRef(new Set<string>()).current;

  useEffect(() => {
    const model = monaco.editor.createModel(
      current(),
      isPlain ? 'plaintext' : 'json',
      monaco.Uri.parse(`inmemory://editor/${++lastModel}.json`),
    );
    const created = monaco.editor.create(container.current as HTMLElement, {
      ...commonOptions(),
      model,
      ariaLabel: label,
      scrollbar: { verticalScrollbarSize: 8, useShadows: false },
      quickSuggestions: { strings: true, other: true },
      wordBasedSuggestions: 'off',
      inlineSuggest: { enabled: false },
      wordWrap: 'on',
    });
    // Each bracket of a line in view would be a decoration, and minified JSON is all on one.
    model.updateOptions({ bracketColorizationOptions: { enabled: false, independentColorPoolPerBracketType: false } });
    editor.current = created;
    model.onDidChangeContent(() => {
      const edited = model.getValue();
      reported.add(edited);
      report(edited);
    });
    return () => {
      setSchema(model, undefined);
      created.dispose();
      model.dispose();
    };
  }, [label, isPlain, current, report, reported]);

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

  useEffect(() => {
    const model = editor.current?.getModel();
    if (!model || !problems) return;
    const markers = problems.flatMap((problem) => toMarker(model, problem));
    monaco.editor.setModelMarkers(model, 'workbench', markers);
  }, [problems]);

  useEffect(() => {
    const model = editor.current?.getModel();
    if (model && lenses) setLenses(model, lenses);
  }, [lenses]);

  useEffect(() => {
    if (!revealed) return;
    editor.current?.revealLineInCenter(revealed.line);
    editor.current?.setPosition({ lineNumber: revealed.line, column: 1 });
    editor.current?.focus();
  }, [revealed]);

  return <div ref={container} className="pane" />;
}
