/** One word for a POSIX shell, whatever is in it. */
export const shellWord = (word: string) => `'${word.replaceAll("'", `'\\''`)}'`;
