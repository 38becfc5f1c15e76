/** Patterns written for Python or Go often break the stricter Unicode syntax, but mean the same without it. */
export const regExp = Object.assign(
  (pattern: string, flags: string) => {
    try {
      return new RegExp(pattern, flags);
    } catch {
      return new RegExp(pattern);
    }
  },
  { code: 'regExp' },
);
