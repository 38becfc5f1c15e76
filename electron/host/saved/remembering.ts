import QuickLRU from 'quick-lru';

const NAMES_KEPT = 1000;

/** Works a result out once for each object, which must not change, and for each of the latest names. */
export function remembering<Key extends object | string, Result>(work: (key: Key) => Result): (key: Key) => Result {
  const [byObject, byName] = [new WeakMap<object, Result>(), new QuickLRU<string, Result>({ maxSize: NAMES_KEPT })];
  return (key) => {
    const known = typeof key === 'string' ? byName.get(key) : byObject.get(key);
    if (known !== undefined) return known;
    const result = work(key);
    if (typeof key === 'string') byName.set(key, result);
    else byObject.set(key, result);
    return result;
  };
}
