/** The first use of a locale takes 15 ms, which a start with only small numbers is spared. */
export const formatCount = (count: number) =>
  Number.isInteger(count) && count < 1000 ? String(count) : count.toLocaleString('en');

export const plural = (count: number, noun: string) => `${formatCount(count)} ${noun}${count === 1 ? '' : 's'}`;

export function formatBytes(bytes: number): string {
  if (bytes < 1000) return `${bytes} B`;
  return bytes < 1e6 ? `${(bytes / 1e3).toFixed(1)} kB` : `${(bytes / 1e6).toFixed(1)} MB`;
}

export const formatMebibytes = (bytes: number) => `${formatCount(bytes / 2 ** 20)} MiB`;

export function formatDuration(ms: number): string {
  if (ms < 1) return '<1 ms';
  if (ms < 1000) return `${Math.round(ms)} ms`;
  if (ms < 60_000) return `${Number((ms / 1000).toFixed(1))} s`;
  const [hours, minutes, seconds] = [
    Math.floor(ms / 3_600_000),
    Math.floor(ms / 60_000) % 60,
    Math.floor(ms / 1000) % 60,
  ];
  const parts = hours > 0 ? [`${hours} h`, minutes && `${minutes} min`] : [`${minutes} min`, seconds && `${seconds} s`];
  return parts.filter(Boolean).join(' ');
}

export const truncate = (text: string, length: number) => (text.length > length ? `${text.slice(0, length)}…` : text);

export const filledLines = (text: string) =>
  text
    .split('\n')
    .map((line) => line.trim())
    .filter(Boolean);

const CHARACTERS_PER_TOKEN = 4;

/** Each model counts differently, so this is shown as an estimate. */
export const estimateTokens = (characters: number) => Math.ceil(characters / CHARACTERS_PER_TOKEN);

export const isTextType = (mimeType = '') =>
  /^text\/|^application\/(.*\+)?(json|xml|yaml|javascript)\b/i.test(mimeType);

/** For HTML and XML. */
export const escapeMarkup = (text: string) => text.replace(/[&<>"']/g, (char) => `&#${char.charCodeAt(0)};`);

/** A name without its letter case and separators, to compare with another. */
export const squeezed = (word: string) => word.toLowerCase().replace(/[\s_-]/g, '');

/** A name within a question, where it could pass for one of the words: Trust “everything”? */
export const quoted = (name: string) => `“${name}”`;
