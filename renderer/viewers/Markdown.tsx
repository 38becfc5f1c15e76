import { formatCount } from '#shared/format.ts';
import { lazyComponent } from '../ui/lazy.tsx';

/** Parsing more than this would be felt. */
const LONGEST_MARKDOWN = 20_000;
/** The parser's time grows with the square of the number of these. */
const MOST_MARKS = 2000;

const plainly = ({ text }: { text: string }) => <p className="plain-text">{text}</p>;
const Renderer = lazyComponent(() => import('./MarkdownRenderer.tsx'), plainly);

export const canRenderMarkdown = (text: string) =>
  text.length <= LONGEST_MARKDOWN &&
  (text.match(/[*[\]>|~]|\b_|_\b/g)?.length ?? 0) <= MOST_MARKS &&
  !/([>*+-] ?){40}[^-\s|]/.test(text);

export const TOO_MUCH_MARKDOWN = `Shown raw: Markdown is drawn up to ${formatCount(LONGEST_MARKDOWN)} characters and ${formatCount(MOST_MARKS)} marks.`;

export const looksLikeMarkdown = (text: string) =>
  /^(#{1,4} \S|```|\|?[ :]*-{3,}[ :]*\|)|\*\*\w[^*\n]*\*\*|\]\(https?:/m.test(text.slice(0, LONGEST_MARKDOWN));

/** Prose from a server, such as a description. */
export function Prose({ text }: { text: string }) {
  return canRenderMarkdown(text) && looksLikeMarkdown(text) ? (
    <Renderer text={text} />
  ) : (
    plainly({ text: text.slice(0, LONGEST_MARKDOWN) })
  );
}

export { Renderer as Markdown };
