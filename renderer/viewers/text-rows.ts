const isLowSurrogate = (code: number) => code >= 0xdc00 && code <= 0xdfff;

/** Where each row starts when text is broken at line ends and at a width. The last entry is the end of the text. */
export function rowStarts(text: string, columns: number): number[] {
  const starts: number[] = [];
  for (let start = 0; start < text.length; ) {
    const found = text.indexOf('\n', start);
    const lineEnd = found < 0 ? text.length : found;
    do {
      starts.push(start);
      start += columns + (isLowSurrogate(text.charCodeAt(start + columns)) ? 1 : 0);
    } while (start < lineEnd);
    start = lineEnd + 1;
  }
  starts.push(text.length);
  return starts;
}
