/** One line of an App's console. */
export interface ConsoleLine {
  level: 'debug' | 'info' | 'warning' | 'error';
  /** `log` came over the bridge, and `host` is what the workbench has to say. */
  kind: 'console' | 'log' | 'host' | 'exception' | 'failed-load' | 'violation';
  text: string;
}

/** What fails a test or a screenshot: an uncaught error, a failed load or a blocked request. */
export const isFault = ({ kind }: ConsoleLine) =>
  kind === 'exception' || kind === 'failed-load' || kind === 'violation';
