const PIECE_LENGTH = 3000;

/** Cuts Markdown between blocks, so that a growing answer is parsed again only at its end. */
export function markdownPieces(text: string): string[] {
  const pieces: string[] = [];
  let piece = '';
  let isFenced = false;
  for (const line of text.split(/(?<=\n)/)) {
    if (!isFenced && piece.length > PIECE_LENGTH && piece.endsWith('\n\n') && /^\S/.test(line)) {
      pieces.push(piece);
      piece = '';
    }
    if (/^ {0,3}(```|~~~)/.test(line)) isFenced = !isFenced;
    piece += line;
  }
  return [...pieces, piece];
}
