import type { Bridge, Input, Output, RequestName } from '#shared/contract.ts';
import { Cancelled, Fault } from '#shared/failure.ts';

declare global {
  interface Window {
    workbench: Bridge;
  }
}

/** Asks the host. Rejects with a `Fault`, or with `Cancelled` when the user called it off. */
export async function request<Name extends RequestName>(name: Name, input: Input<Name>): Promise<Output<Name>> {
  const outcome = await window.workbench.request(name, input);
  if ('failure' in outcome) throw Fault.from(outcome.failure);
  if ('cancelled' in outcome) throw new Cancelled();
  return outcome.value as Output<Name>;
}
