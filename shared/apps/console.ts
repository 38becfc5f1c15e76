/** A value that an App has logged, or a property of one. */
export interface LoggedValue {
  name?: string;
  text: string;
  /** As `typeof` gives it. Plain words have none. */
  type?: string;
  /** Asks for its properties, for as long as the App lives. */
  handle?: string;
}

/** One line of an App's console. */
export interface ConsoleLine {
  level: 'debug' | 'info' | 'warning' | 'error';
  /** `log` came over the bridge, and `host` is what the workbench has to say. A `note` is about other hosts. */
  kind: 'console' | 'log' | 'host' | 'note' | 'accessibility' | 'exception' | 'failed-load' | 'violation';
  text: string;
  /** The same as `text`, where some of it expands. */
  values?: LoggedValue[];
  /** The file, line and column that it came from. */
  place?: string;
  stack?: string[];
  /** A server on loopback that a development allowance would let this through to. */
  devOrigin?: string;
  /** The lines before it go. */
  clears?: boolean;
}

/** What fails a test or a screenshot: an uncaught error, a failed load or a blocked request. */
export const isFault = ({ kind }: ConsoleLine) =>
  kind === 'exception' || kind === 'failed-load' || kind === 'violation';

export const withPlace = ({ text, place }: ConsoleLine) => (place ? `${text} (${place})` : text);

const LINES_KEPT = 500;

/** An App's console since its last load or Clear. The counts include lines that are no longer kept. */
export interface ConsoleLog {
  lines: (ConsoleLine & { key: number; times: number })[];
  errors: number;
  warnings: number;
  dropped: number;
}

export const EMPTY_LOG: ConsoleLog = { lines: [], errors: 0, warnings: 0, dropped: 0 };

let keys = 0;

export function withLine(log: ConsoleLog, line: ConsoleLine): ConsoleLog {
  const { lines, errors, warnings, dropped } = line.clears ? EMPTY_LOG : log;
  const counts = {
    errors: errors + Number(line.level === 'error'),
    warnings: warnings + Number(line.level === 'warning'),
  };
  const last = lines.at(-1);
  const isRepeat = last && !line.values && last.level === line.level && withPlace(last) === withPlace(line);
  if (isRepeat) return { ...counts, dropped, lines: lines.with(-1, { ...last, times: last.times + 1 }) };
  const added = [...lines, { ...line, key: keys++, times: 1 }];
  if (added.length <= LINES_KEPT) return { ...counts, dropped, lines: added };
  // Chatter must not push out the error that explains it.
  const oldest = added.slice(0, LINES_KEPT / 2).findIndex(({ level }) => level !== 'error');
  return { ...counts, dropped: dropped + 1, lines: added.toSpliced(Math.max(oldest, 0), 1) };
}
