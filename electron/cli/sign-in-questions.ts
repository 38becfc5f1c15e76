import { Fault } from '#shared/failure.ts';
import type { Answer, Question } from '#shared/questions.ts';
import { command } from './command.ts';
import { printable, printWarning } from './report.ts';

const isConfirmed = async (question: string) =>
  /^y/i.test((await command().terminal.prompt(printable(`${question} [y/N] `))) ?? '');

/** The browser opens in a terminal, or where BROWSER is set. Otherwise nothing waits for a person. */
export async function answerSignIn(question: Question<'sign-in' | 'client'>): Promise<Answer<'sign-in'>> {
  const { issuer, address, scope, tool } = question;
  if (question.kind === 'client') {
    throw new Fault('sign-in', `${issuer} does not register clients, so a client ID is needed.`, {
      hint: `Register one that redirects to ${question.redirectUri}, and set "oauth.clientId" or pass --client-id. If it has another address, set "oauth.redirectUri" or pass --redirect-uri. Or sign in once in the window.`,
    });
  }
  if (question.refusal) printWarning(question.refusal.message);
  const { canAsk } = command();
  if (tool) {
    const sending = `your token from ${tool}${scope ? `, for ${scope},` : ''} to ${address}`;
    if (canAsk && (await isConfirmed(`Send ${sending}?`))) return { verdict: 'send' };
    throw new Fault('sign-in', `Sending ${sending} needs your consent.`, {
      hint: 'Give it once, in a terminal or in the window.',
    });
  }
  if (canAsk || process.env.BROWSER) return { verdict: 'send' };
  const answered = question.httpStatus >= 400 && !question.isInResult ? ` (HTTP ${question.httpStatus})` : '';
  throw new Fault(
    'sign-in',
    `${address} wants a sign-in at ${issuer}${answered}, and there is no terminal to open a browser from.`,
    {
      hint: 'Run "mcp-workbench login" once in a terminal, or set BROWSER. A machine can use "oauth.grant" or an Authorization header.',
    },
  );
}
