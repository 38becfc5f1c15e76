import { Milestone } from 'lucide-react';
import { createContext, type KeyboardEvent, type ReactNode, use } from 'react';
import { asString, type Json, stringifyJson } from '#shared/json.ts';
import { CopyButton } from '../ui/Button.tsx';

/** Turns a JSON Pointer into what a viewer shows into one into the whole result, as a saved call takes it. */
export const PathContext = createContext((inner: string) => inner);

/** Says where in the result its children's value is. */
export function At({ path, children }: { path: string; children: ReactNode }) {
  const outer = use(PathContext);
  return <PathContext value={(inner) => outer(path + inner)}>{children}</PathContext>;
}

/** The path of the whole is empty, and is not offered. */
export function CopyPathButton({ inner = '' }: { inner?: string }) {
  const path = use(PathContext)(inner);
  return path && <CopyButton label="Copy Path" title={`Copy the path ${path}`} icon={Milestone} text={() => path} />;
}

/** For the row or cell under the pointer or the cursor. A string is copied as itself. */
export function ValueActions({ value, inner }: { value: Json; inner?: string }) {
  return (
    <span className="value-actions">
      <CopyButton label="Copy Value" text={() => asString(value) ?? stringifyJson(value, 2)} />
      <CopyPathButton inner={inner} />
    </span>
  );
}

/** Ctrl+C copies the value at a viewer's cursor, unless text is selected, and with Shift its path. */
export function copyOnKey(event: KeyboardEvent): void {
  const { key, ctrlKey, metaKey, shiftKey, currentTarget } = event;
  if (key.toLowerCase() !== 'c' || !(ctrlKey || metaKey) || (!shiftKey && String(getSelection()))) return;
  event.preventDefault();
  currentTarget.querySelector<HTMLElement>(`.cursor [aria-label="Copy ${shiftKey ? 'Path' : 'Value'}"]`)?.click();
}
