import type { Definition } from '#shared/config/definition.ts';
import { Fault } from '#shared/failure.ts';
import type { Account } from '#shared/sign-in.ts';
import { withServer } from './commands.ts';
import { EXIT, printDiagnostic, printResult } from './report.ts';
import type { TargetOptions } from './target.ts';
import { createTerminalHost, findServer } from './terminal-host.ts';

type Target = Definition | string | undefined;

const factsOf = ({ issuer, resource, user, scope, expiresAt }: Account) => ({
  issuer,
  resource,
  user,
  scope,
  expiresAt: expiresAt && new Date(expiresAt),
});

export function login(target: Target, options: TargetOptions): Promise<number> {
  return withServer(
    target,
    options,
    async (server, { accounts: { vault } }) => {
      const account = vault.find((await server.signIn.accountId()) ?? '');
      if (!account || !vault.isLasting(account.id)) {
        throw new Fault('workbench', 'The sign-in worked, but there is no keychain to keep it in.', {
          hint: 'Each command will sign in for itself.',
        });
      }
      const said = `Signed in to ${account.resource}${account.user ? ` as ${account.user}` : ''}.`;
      await printResult(`${options.json ? JSON.stringify(factsOf(account)) : said}\n`);
      return EXIT.success;
    },
    (server) => server.signIn.begin(false),
  );
}

export async function logout(target: Target, options: TargetOptions): Promise<number> {
  const host = createTerminalHost(options);
  const { signIn } = await findServer(host, target, options);
  const account = host.accounts.vault.find((await signIn.accountId()) ?? '');
  const { signOut } = await import('../host/auth/renewal.ts');
  const failure = account && (await signOut(host.accounts, account.id, await signIn.trace()));
  if (failure) printDiagnostic(host.masker.mask(`warning: ${failure.message} ${failure.hint}`));
  const said = account ? `Signed out of ${account.resource}.` : 'You were not signed in.';
  await printResult(`${options.json ? JSON.stringify({ signedOut: account !== undefined }) : said}\n`);
  return EXIT.success;
}
