import { useMemo } from 'react';
import { modelChoices } from '#shared/models.ts';
import { useHost } from '../host/state.ts';

export function useModelChoices() {
  const endpoints = useHost((state) => state.modelEndpoints);
  return useMemo(() => modelChoices(endpoints), [endpoints]);
}

export function useChosenModel() {
  const modelId = useHost((state) => state.chat.modelId);
  return useModelChoices().find(({ id }) => id === modelId);
}

/** Changes whenever the tools that a model would be offered may have. */
export const useToolsRevision = () =>
  useHost(({ servers, chat, configRevision }) =>
    JSON.stringify([
      configRevision,
      chat.picks,
      Object.values(servers).map(({ status, lists }) => [status.state, lists.tools?.revision]),
    ]),
  );
