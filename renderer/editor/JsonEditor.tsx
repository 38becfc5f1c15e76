import { Empty } from '../ui/Empty.tsx';
import { lazyComponent } from '../ui/lazy.tsx';

export interface JsonEditorProps {
  label: string;
  text: string;
  /** JSON text of the schema to complete from. */
  schema?: string;
  onChange(text: string): void;
}

/** Monaco, which is loaded when it is first needed. */
export const JsonEditor = lazyComponent<JsonEditorProps>(
  () => import('./MonacoEditor.tsx'),
  () => <Empty>Loading the editor…</Empty>,
);
