import { describeIssue, type Failure, type Issue, SIDE_LABELS } from '#shared/failure.ts';
import { truncate } from '#shared/format.ts';
import { command } from './command.ts';

const STDERR_LINE_LENGTH = 500;

export const EXIT = { success: 0, serverError: 1, usage: 2, connection: 3 } as const;

/** A server's text must not move the cursor or retitle the terminal. */
export const printable = (text: string) =>
  text.replace(/(?![\t\n]|\r\n)\p{Cc}/gu, (char) => `\\u${char.charCodeAt(0).toString(16).padStart(4, '0')}`);

export function printDiagnostic(text: string): void {
  const { terminal, hide } = command();
  terminal.say(printable(hide(text)));
}

export const printWarning = (text: string) => printDiagnostic(`warning: ${text}`);

export function printResult(output: string | Uint8Array): Promise<void> {
  const running = command();
  const { terminal, isScreen, isModel, hide } = running;
  running.hasPrinted = true;
  if (typeof output !== 'string') return terminal.write(Buffer.from(output).toString('base64'), 'base64');
  return terminal.write(isModel ? hide(output) : isScreen ? printable(output) : output);
}

/** For `--json`, where a command has ended with nothing to print. */
export function printLastFailure(): Promise<void> {
  const { failure, hide } = command();
  return printResult(`${hide(JSON.stringify({ error: failure }))}\n`);
}

export const stderrLines = (stderr: string[]) =>
  stderr.length > 0
    ? ['Last lines of stderr:', ...stderr.map((line) => `  ${truncate(line, STDERR_LINE_LENGTH)}`)]
    : [];

export function printFailure(failure: Failure, issues: Issue[] = []): void {
  command().failure = failure;
  const { side, message, hint, buildErrors = [], stderr = [], inFlight = [] } = failure;
  const lines = [
    `error (${SIDE_LABELS[side].toLowerCase()}): ${message}`,
    ...issues.map((issue) => `  ${describeIssue(issue)}`),
    ...buildErrors,
    ...(inFlight.length > 0 ? [`In flight: ${inFlight.join(', ')}`] : []),
    ...stderrLines(stderr),
    ...(hint ? [hint] : []),
  ];
  printDiagnostic(lines.join('\n'));
}

/** Says on a screen's last line what the command is waiting for. An empty text takes the line away. */
export function showProgress(doing: string): void {
  const { terminal, hide } = command();
  terminal.progress(hide(doing));
}
