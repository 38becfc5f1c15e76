import type { Account } from '#shared/sign-in.ts';

/** The account that a server last used. */
export const accountOf = (accounts: Account[], serverId: string) =>
  accounts.findLast(({ servers }) => servers[serverId]?.isAllowed);
