import { escapeMarkup } from '#shared/format.ts';

export interface TestCase {
  name: string;
  file: string;
  seconds: number;
  /** Absent when it passed. */
  trouble?: { kind: 'failure' | 'error'; text: string };
}

/** XML cannot hold control characters at all, not even as references. */
const escaped = (text: string) => escapeMarkup(text.replace(/(?![\t\n\r])[\p{Cc}\p{Cs}\ufffe\uffff]/gu, '\ufffd'));

export function junitReport(cases: TestCase[]): string {
  const count = (kind: string) => cases.filter(({ trouble }) => trouble?.kind === kind).length;
  const time = cases.reduce((sum, { seconds }) => sum + seconds, 0).toFixed(3);
  const totals = `name="mcp-workbench" tests="${cases.length}" failures="${count('failure')}" errors="${count('error')}" time="${time}"`;
  const lines = cases.map(({ name, file, seconds, trouble }) => {
    const inside =
      trouble &&
      `<${trouble.kind} message="${escaped(trouble.text.trim().split('\n', 1)[0] ?? '')}">${escaped(trouble.text)}</${trouble.kind}>`;
    return `    <testcase name="${escaped(name)}" classname="${escaped(file)}" file="${escaped(file)}" time="${seconds.toFixed(3)}">${inside ?? ''}</testcase>\n`;
  });
  return `<?xml version="1.0" encoding="UTF-8"?>\n<testsuites ${totals}>\n  <testsuite ${totals}>\n${lines.join('')}  </testsuite>\n</testsuites>\n`;
}
