export const MODEL_APIS = ['openai', 'anthropic', 'google'] as const;
export type ModelApi = (typeof MODEL_APIS)[number];

/** Whose API an endpoint is asked through. Four of them list their models, and take a key, as OpenAI does. */
export const MODEL_PROVIDERS = [...MODEL_APIS, 'openrouter', 'ollama', 'compatible'] as const;
export type ModelProvider = (typeof MODEL_PROVIDERS)[number];

export const PROVIDER_APIS: Record<ModelProvider, string> = {
  openai: 'Responses API',
  anthropic: 'Messages API',
  google: 'Gemini API',
  openrouter: "OpenRouter's API",
  ollama: "Ollama's own API",
  compatible: 'chat completions',
};

/** An address that serves models. Its key, if it has one, is in the keychain only. */
export interface ModelEndpoint {
  id: string;
  name: string;
  api: ModelApi;
  /** As the user chose it. Version 0.1.0 kept only its name. */
  provider?: ModelProvider;
  baseUrl: string;
  hasKey: boolean;
  models: string[];
  /** The one of them that the chat uses, for the command line. */
  chosen?: string;
}

export interface ModelPreset extends Required<Pick<ModelEndpoint, 'name' | 'api' | 'provider' | 'baseUrl'>> {
  needsKey?: boolean;
}

const preset = (name: string, provider: ModelProvider, baseUrl: string): ModelPreset => ({
  name,
  api: provider === 'anthropic' || provider === 'google' ? provider : 'openai',
  provider,
  baseUrl,
  needsKey: baseUrl.startsWith('https:'),
});

export const MODEL_PRESETS = [
  preset('Ollama', 'ollama', 'http://localhost:11434/v1'),
  preset('LM Studio', 'compatible', 'http://localhost:1234/v1'),
  preset('llama.cpp', 'compatible', 'http://localhost:8080/v1'),
  preset('OpenAI', 'openai', 'https://api.openai.com/v1'),
  preset('OpenRouter', 'openrouter', 'https://openrouter.ai/api/v1'),
  preset('Anthropic', 'anthropic', 'https://api.anthropic.com/v1'),
  preset('Google', 'google', 'https://generativelanguage.googleapis.com/v1beta'),
  preset('OpenAI-compatible', 'compatible', ''),
];

const OWN_HOSTS: [RegExp, ModelProvider][] = [
  [/(^|\.)api\.openai\.com$/, 'openai'],
  [/(^|\.)openrouter\.ai$/, 'openrouter'],
  [/:11434$|^ollama\.com$/, 'ollama'],
];

/** A provider's own address decides, whatever was chosen with it. */
export function providerOf({ name, api, provider, baseUrl }: ModelEndpoint): ModelProvider {
  if (api !== 'openai') return api;
  const { host } = new URL(baseUrl);
  const named = MODEL_PRESETS.find((preset) => name.startsWith(`${preset.name} at `))?.provider;
  // In 0.1.0, OpenAI at another address was as good a way as any to add a compatible endpoint.
  const chosen = provider ?? (named === 'openai' ? undefined : named);
  return OWN_HOSTS.find(([pattern]) => pattern.test(host))?.[1] ?? chosen ?? 'compatible';
}

/** One model of one endpoint. */
export interface ModelChoice {
  id: string;
  name: string;
  endpoint: ModelEndpoint;
}

export const modelChoices = (endpoints: ModelEndpoint[]): ModelChoice[] =>
  endpoints.flatMap((endpoint) => endpoint.models.map((name) => ({ id: `${endpoint.id}/${name}`, name, endpoint })));

/** The first hint that is part of a model's name wins. Without one, the first model does. */
export function preferredModel<Model extends { name: string }>(models: Model[], hints: string[]): Model | undefined {
  const matching = (hint: string) => models.filter(({ name }) => name.toLowerCase().includes(hint.toLowerCase()));
  return hints.flatMap(matching)[0] ?? models[0];
}
