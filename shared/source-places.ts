/** A place in a source file, as a stack or a compiler names it. */
export interface SourcePlace {
  /** As it was written: a whole path, a relative one or a file: URL. */
  file: string;
  line: number;
  column?: number;
  /** Where it stands in the text. */
  start: number;
  end: number;
}

export const MOST_PLACES = 200;
/** The patterns' time grows with the square of a line's length. */
const LONGEST_LINE = 1000;

const ROOT = String.raw`(?:file:/|/|[A-Za-z]:[\\/])`;
const POSITION = String.raw`:(?<line>\d{1,7})(?::(?<column>\d{1,7}))?`;
const NAME = String.raw`(?<![^\s"'\x60(<[=,])(?<file>[^\s"'\x60()<>[\]=,]+\.[A-Za-z]\w*)`;

/** The first to claim a stretch of a line has it. A path may hold spaces only where something marks its ends. */
const PATTERNS = [
  String.raw`(?<=File ")(?<file>[^"]+)", line (?<line>\d{1,7})`,
  String.raw`(?<=\bat (?:[^\s/]*/){0,2}(?<folders>(?:\w+\.)*)[\w$]+\.[\w$<>-]+\()(?<file>\w+\.(?:java|kt|scala))${POSITION}`,
  String.raw`(?<=^\s*at (?:[^(]* \()?|^\s*)(?<file>${ROOT}[^:]+)${POSITION}`,
  `${NAME}${POSITION}`,
  // Maven's, and that of tsc and dotnet.
  String.raw`${NAME}(?::\[|\()(?<line>\d{1,7}),(?<column>\d{1,7})[\])]`,
].map((pattern) => new RegExp(pattern, 'g'));

function placesInLine(text: string, offset: number): SourcePlace[] {
  const places: SourcePlace[] = [];
  for (const { index, 0: whole, groups = {} } of PATTERNS.flatMap((pattern) => [...text.matchAll(pattern)])) {
    const { folders = '', file = '', line, column } = groups;
    const [start, end] = [offset + index, offset + index + whole.length];
    const isAddress = /^(?!file:)\w{2,}:/.test(file);
    if (isAddress || places.some((other) => other.start < end && start < other.end)) continue;
    const position = { line: Number(line), column: column ? Number(column) : undefined };
    places.push({ file: folders.replaceAll('.', '/') + file, ...position, start, end });
  }
  return places.sort((a, b) => a.start - b.start);
}

/** What looks like a place, in order. Only the disk can say whether it is one. */
export function sourcePlacesIn(text: string): SourcePlace[] {
  const places: SourcePlace[] = [];
  for (const { index, 0: line } of text.matchAll(/.+/g)) {
    if (places.length >= MOST_PLACES) break;
    if (line.length <= LONGEST_LINE && /\w(:\[?|\(|", line )\d/.test(line)) places.push(...placesInLine(line, index));
  }
  return places.slice(0, MOST_PLACES);
}
