const query = matchMedia('(prefers-color-scheme: dark)');

export const isDark = () => query.matches;

/** Returns a function that stops it. */
export function followDarkness(onChange: () => void): () => void {
  query.addEventListener('change', onChange);
  return () => query.removeEventListener('change', onChange);
}
