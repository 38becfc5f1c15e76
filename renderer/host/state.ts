import { create } from 'zustand';
import type { CommandId } from '#shared/commands.ts';
import type { Input, RequestName } from '#shared/contract.ts';
import { Cancelled, failureOf } from '#shared/failure.ts';
import { DEFAULT_SETTINGS, type Settings } from '#shared/settings.ts';
import { applyPatch, type HostState, initialState } from '#shared/state.ts';
import { request } from './request.ts';

/** The one mirror of the host's state. */
export const useHost = create<HostState>(() => initialState(DEFAULT_SETTINGS));

/** Resolves once the mirror holds a snapshot. */
export function mirrorHost(onCommand: (id: CommandId) => void): Promise<void> {
  return new Promise((resolve) => {
    window.workbench.onEvent((event) => {
      if ('frame' in event) return;
      if ('command' in event) return onCommand(event.command);
      useHost.setState((state) => ('patch' in event ? applyPatch(state, event.patch) : event.snapshot), true);
      if ('snapshot' in event) resolve();
    });
    void request('state.subscribe', {});
  });
}

/** Shows a failure that has no place of its own, until the user dismisses it. */
export function showFailure(error: unknown): void {
  if (error instanceof Cancelled) return;
  useHost.setState((state) => applyPatch(state, { notices: { window: failureOf(error) } }), true);
}

/** Asks the host for something whose outcome shows in its state. */
export function act<Name extends RequestName>(name: Name, input: Input<Name>): void {
  request(name, input).catch(showFailure);
}

/** Shows the change at once, so that a control does not flick back while the file is written. */
export function changeSetting(key: keyof Settings, value: unknown): void {
  const { settings } = useHost.getState();
  useHost.setState({ settings: { ...settings, [key]: value } });
  request('settings.set', { key, value }).catch((error) => {
    useHost.setState({ settings });
    showFailure(error);
  });
}
