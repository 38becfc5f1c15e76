// The reader of JSON with comments takes a tenth of a second for a large snapshot. These keep that from it.

const STRING = String.raw`"[^"\\]*(?:\\[^][^"\\]*)*"?`;
const COMMENT = String.raw`//[^\r\n]*|/\*[^]*?\*/`;
/** A comment that never ends is kept, for the reader to name. */
const KEPT_OR_COMMENT = new RegExp(String.raw`(${STRING})|${COMMENT}|(/\*[^]*)`, 'g');
const TOKEN = new RegExp(`${STRING}|${COMMENT}|[{}]`, 'g');
const LONG_SNAPSHOT = 10_000;

/** Plain JSON, unless the text has an error or a trailing comma. */
export const withoutComments = (text: string) => text.replace(KEPT_OR_COMMENT, '$1$2 ');

/** Changes a valid text while each long snapshot in it is only a mark. Those that still have theirs are put back. */
export function besideSnapshots(text: string, change: (short: string) => string): string {
  const aside = new Map<string, string>();
  let [short, copied, start, depth, previous] = ['', 0, 0, 0, ''];
  for (const { 0: token, index } of text.matchAll(TOKEN)) {
    if (token === '{' && (depth > 0 || previous === '"snapshot"')) {
      if (depth++ === 0) start = index;
    } else if (token === '}' && depth > 0 && --depth === 0 && index - start > LONG_SNAPSHOT) {
      const mark = `"${crypto.randomUUID()}"`;
      aside.set(mark, text.slice(start, index + 1));
      short += text.slice(copied, start) + mark;
      copied = index + 1;
    }
    previous = token;
  }
  let changed = change(short + text.slice(copied));
  for (const [mark, snapshot] of aside) changed = changed.replace(mark, () => snapshot);
  return changed;
}
