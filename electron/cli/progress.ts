import { command } from './command.ts';

/** Says on a screen's last line what the command is waiting for. An empty text takes the line away. */
export function showProgress(doing: string): void {
  const { terminal, hide } = command();
  terminal.progress(hide(doing));
}
