export interface SandboxDenial {
  kind: 'network' | 'write' | 'read';
  /** A host or a path. */
  target: string;
  /** What to add to the rules to allow it. Absent when a rule denies it by name. */
  allowance?: string;
}

export const RULE_FOR = {
  network: 'sandbox.network.allowedDomains',
  write: 'sandbox.filesystem.allowWrite',
  read: 'sandbox.filesystem.denyRead',
};

export function describeDenial({ kind, target, allowance }: SandboxDenial): string {
  const what = { network: 'a connection to', write: 'a write to', read: 'a read of' }[kind];
  return `The sandbox refused ${what} ${target}${allowance === undefined ? ', which its rules deny by name' : ''}.`;
}
