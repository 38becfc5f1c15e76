const NEWLINE = 0x0a;
const SAMPLE_BYTES = 1000;

/** Splits bytes into lines. Unlike `readline` it has a limit, and does not break a line at a lone CR or U+2028. */
export class LineSplitter {
  private parts: Buffer[] = [];
  private length = 0;
  private skipping = false;

  constructor(
    private readonly limit: number,
    private readonly onLine: (line: string) => void,
    private readonly onOversized: (start: string) => void,
  ) {}

  push(chunk: Buffer): void {
    let start = 0;
    for (let end = chunk.indexOf(NEWLINE); end >= 0; end = chunk.indexOf(NEWLINE, start)) {
      this.hold(chunk.subarray(start, end));
      this.flush();
      start = end + 1;
    }
    this.hold(chunk.subarray(start));
  }

  /** Ends the current line, as the end of the stream does. */
  flush(): void {
    const { parts } = this;
    this.parts = [];
    this.length = 0;
    this.skipping = false;
    const line = (parts.length === 1 && parts[0] ? parts[0] : Buffer.concat(parts)).toString();
    if (line.trim() !== '') this.onLine(line.endsWith('\r') ? line.slice(0, -1) : line);
  }

  private hold(part: Buffer): void {
    if (this.skipping || part.length === 0) return;
    this.parts.push(part);
    this.length += part.length;
    if (this.length <= this.limit) return;
    const start = Buffer.concat(this.parts, Math.min(this.length, SAMPLE_BYTES)).toString();
    this.parts = [];
    this.skipping = true;
    this.onOversized(start);
  }
}
