import { expect, test } from 'vitest';
import { sourcePlacesIn } from './source-places.ts';

test.each([
  ['    at add (/my app (2)/src/a.js:3:9)', '/my app (2)/src/a.js 3 9'],
  ['    at async file:///my%20app/a.mjs:3:9', 'file:///my%20app/a.mjs 3 9'],
  ['    at C:\\My App\\a.js:3:9', 'C:\\My App\\a.js 3 9'],
  ['file:///app/a.mjs:12', 'file:///app/a.mjs 12'],
  ['  File "/my app/a.py", line 7, in add', '/my app/a.py 7'],
  ['\t/my app/main.go:21 +0x1d', '/my app/main.go 21'],
  ['./main.go:5:2: undefined: x', './main.go 5 2'],
  ["thread 'main' panicked at src/main.rs:4:5:", 'src/main.rs 4 5'],
  ['\tat shop.store.Store$Shelf.<init>(Store.java:40)', 'shop/store/Store.java 40'],
  ['\tat app//Shop.main(Shop.java:4)', 'Shop.java 4'],
  ['[ERROR] /app/Shop.java:[12,5] cannot find symbol', '/app/Shop.java 12 5'],
  ['src/a.ts(3,7): error TS2322', 'src/a.ts 3 7'],
  ['Error: no\n    at run (node:internal/main.js:3:9)\nsee http://example.com:8080 at 12:30:01', ''],
])('%j names %j', (text, place) => {
  const found = sourcePlacesIn(text).map(({ file, line, column }) => [file, line, column].filter(Boolean).join(' '));
  expect(found.join()).toBe(place);
});

test('a place knows where it stands', () => {
  const text = 'Failed\r\nsee a.js:1 and (b.js:2:3).';
  expect(sourcePlacesIn(text).map(({ start, end }) => text.slice(start, end))).toEqual(['a.js:1', 'b.js:2:3']);
});
