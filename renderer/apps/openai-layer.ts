import type { McpUiHostContext } from '@modelcontextprotocol/ext-apps/app-bridge';
import type { Feed } from '#shared/apps/feed.ts';
import { truncate } from '#shared/format.ts';
import { asObject, type JsonObject } from '#shared/json.ts';
import { openAiFrameName } from './openai-page.ts';

export interface OpenAiListener {
  send(method: string, params: JsonObject): void;
  warn(text: string): void;
  measured(height: number): void;
  loaded(isBlank: boolean): void;
}

function ofCall({ input, result }: Feed): JsonObject {
  const whole = result === undefined ? undefined : asObject(JSON.parse(result));
  return {
    toolInput: JSON.parse(input ?? 'null'),
    toolOutput: whole?.structuredContent ?? null,
    toolResponseMetadata: whole ? { ...asObject(whole._meta), call_tool_result: whole, mcp_tool_result: whole } : null,
  };
}

function ofContext(context: McpUiHostContext): JsonObject {
  const { theme, locale, displayMode, containerDimensions, safeAreaInsets, platform, deviceCapabilities } = context;
  const { height, maxHeight = height } = asObject(containerDimensions);
  return {
    ...{ theme, locale, displayMode, maxHeight },
    view: { mode: displayMode },
    safeArea: { insets: safeAreaInsets },
    userAgent: { device: { type: platform }, capabilities: deviceCapabilities },
  };
}

/** The host's end of `window.openai`. Its methods are the standard's requests, so only its properties are kept here. */
export class OpenAiLayer {
  private feed: Feed = {};
  private context: McpUiHostContext = {};
  private isListening = false;
  private readonly named = new Set<string>();

  constructor(private readonly listener: OpenAiListener) {}

  /** What the page starts with, as the name of its frame. */
  first(feed: Feed, context: McpUiHostContext, widgetState = 'null'): string {
    [this.feed, this.context] = [feed, context];
    return openAiFrameName({ ...ofCall(feed), ...ofContext(context), widgetState: JSON.parse(widgetState) });
  }

  tell(feed: Feed): void {
    const isNew = feed.input !== this.feed.input || feed.result !== this.feed.result;
    this.feed = feed;
    if (isNew) this.set(ofCall(feed));
  }

  surround(context: McpUiHostContext): void {
    const isNew = JSON.stringify(ofContext(context)) !== JSON.stringify(ofContext(this.context));
    this.context = context;
    if (isNew) this.set(ofContext(context));
  }

  hear(method: string, { name, height, isBlank }: JsonObject): void {
    const { listener } = this;
    if (method === 'openai/listening') {
      this.isListening = true;
      this.set({ ...ofCall(this.feed), ...ofContext(this.context) });
    } else if (method === 'openai/loaded') listener.loaded(isBlank === true);
    else if (method === 'openai/measured' && typeof height === 'number') listener.measured(height);
    else if (method === 'openai/unsupported')
      this.warnOnce(`window.openai.${truncate(String(name), 100)} is not supported here, so it is undefined.`);
    else if (method === 'openai/missed-result')
      this.warnOnce(
        'The result came after the App had loaded, so it was loaded again. A host need not do that: listen for openai:set_globals.',
      );
  }

  private warnOnce(text: string): void {
    if (!this.named.has(text)) this.listener.warn(text);
    this.named.add(text);
  }

  private set(globals: JsonObject): void {
    if (this.isListening) this.listener.send('openai/set-globals', globals);
  }
}
