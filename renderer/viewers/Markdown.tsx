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

export const looksLikeMarkdown = (text: string) =>
  canRenderMarkdown(text) && /^(#{1,4} \S|```|\|?[ :]*-{3,}[ :]*\|)|\*\*\w[^*\n]*\*\*|\]\(https?:/m.test(text);

/** Prose from a server, such as a description. */
export function Prose({ text }: { text: string }) {
  return looksLikeMarkdown(text) ? <Renderer text={text} /> : plainly({ text: text.slice(0, LONGEST_MARKDOWN) });
}

export { Renderer as Markdown };
