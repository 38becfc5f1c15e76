export interface SandboxDenial {
  kind: 'network' | 'write' | 'read';
  /** A host or a path. */
  target: string;
  /** What to add to the rules to allow it. Absent when a rule denies it by name. */
  allowance?: string;
  /** A path that the rules allow, and that did not exist. */
  absent?: string;
}

export const RULE_FOR = {
  network: 'sandbox.network.allowedDomains',
  write: 'sandbox.filesystem.allowWrite',
  read: 'sandbox.filesystem.denyRead',
};

export function describeDenial({ kind, target, allowance, absent }: SandboxDenial): string {
  const what = { network: 'a connection to', write: 'a write to', read: 'a read of' }[kind];
  if (absent)
    return `The sandbox refused ${what} ${target}. It can allow only what exists, so create ${absent} and restart.`;
  return `The sandbox refused ${what} ${target}${allowance === undefined ? ', which its rules deny by name' : ''}.`;
}
