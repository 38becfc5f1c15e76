// `window.openai`, which runs in the App's page.

import type { JsonObject } from '#shared/json.ts';

/**
 * It travels as source text, so it may use nothing from outside itself. It makes no handshake, which leaves that to
 * an App that also has the standard's bridge, and it keeps its own messages from that bridge.
 */
function installOpenAi(first: string, readsResultOnce: boolean): void {
  const UNSUPPORTED = 'requestModal requestCheckout uploadFile selectFiles getFileDownloadUrl setOpenInAppUrl';
  const BLANK_WAIT_MS = 1000;
  const globals: JsonObject = JSON.parse(first);
  const waiting = new Map<string, PromiseWithResolvers<JsonObject>>();
  const host = window.parent;
  let lastId = 0;

  const post = (message: object) => host.postMessage(JSON.parse(JSON.stringify({ jsonrpc: '2.0', ...message })), '*');
  const notify = (method: string, params = {}) => post({ method, params });
  function ask(method: string, params: object): Promise<JsonObject> {
    const [id, answer] = [`openai-${++lastId}`, Promise.withResolvers<JsonObject>()];
    post({ id, method, params });
    waiting.set(id, answer);
    return answer.promise;
  }
  function change(given: JsonObject): void {
    const changed = Object.fromEntries(
      Object.entries(given).filter(([key, value]) => JSON.stringify(value) !== JSON.stringify(globals[key])),
    );
    if (Object.keys(changed).length === 0) return;
    Object.assign(globals, changed);
    Object.assign(openai, changed);
    dispatchEvent(new CustomEvent('openai:set_globals', { detail: { globals: changed } }));
    if (!readsResultOnce || !changed.toolOutput) return;
    notify('openai/missed-result');
    location.reload();
  }

  const openai = {
    ...globals,
    async callTool(name: string, values?: object) {
      const answer = await ask('tools/call', { name, arguments: values ?? {} });
      const blocks = (answer.content ?? []) as JsonObject[];
      return { result: blocks.flatMap(({ text }) => text ?? []).join('\n'), ...answer };
    },
    async sendFollowUpMessage({ prompt }: JsonObject) {
      await ask('ui/message', { role: 'user', content: [{ type: 'text', text: prompt }] });
    },
    async openExternal({ href }: JsonObject) {
      await ask('ui/open-link', { url: href });
    },
    async setWidgetState(state: JsonObject | null = null) {
      // A copy, or a state that was changed in place would seem the same.
      change({ widgetState: JSON.parse(JSON.stringify(state)) });
      const seen = state?.modelContent;
      const text = typeof seen === 'string' ? seen : JSON.stringify(seen);
      await Promise.all([
        ask('ui/set-view-state', { state }),
        seen !== undefined && ask('ui/update-model-context', { content: seen ? [{ type: 'text', text }] : [] }),
      ]);
    },
    requestDisplayMode: ({ mode }: JsonObject) => ask('ui/request-display-mode', { mode }),
    requestClose: async () => notify('ui/notifications/request-teardown'),
    notifyIntrinsicHeight: (height: number) => notify('ui/notifications/size-changed', { height }),
  };
  // Apps test for these before they use them, so they stay undefined.
  for (const name of UNSUPPORTED.split(' '))
    Object.defineProperty(openai, name, {
      configurable: true,
      get: () => void notify('openai/unsupported', { name }),
      set: (value) => Object.defineProperty(openai, name, { value }),
    });
  Object.assign(window, { openai });

  function receive(event: MessageEvent): void {
    const { id, method, params, result, error } = event.data ?? {};
    const answer = method === undefined ? waiting.get(id) : undefined;
    if (event.source !== host || !(answer || method === 'openai/set-globals')) return;
    event.stopImmediatePropagation();
    waiting.delete(id);
    if (!answer) change(params);
    else if (error) answer.reject(Object.assign(new Error(error.message), error));
    else answer.resolve(result);
  }
  let lastHeight = 0;
  function measure(): void {
    const { style } = document.documentElement;
    const own = style.height;
    style.height = 'max-content';
    const height = Math.ceil(document.documentElement.getBoundingClientRect().height);
    style.height = own;
    if (height > 0 && height !== lastHeight) notify('openai/measured', { height });
    lastHeight = height;
  }
  addEventListener('message', receive, true);
  addEventListener('pagehide', () => {
    window.name = `(${installOpenAi}).bind(null, ${JSON.stringify(JSON.stringify(globals))})`;
  });
  addEventListener('load', () => {
    measure();
    const sizes = new ResizeObserver(measure);
    for (const element of [document.documentElement, document.body, ...document.body.children]) sizes.observe(element);
    // biome-ignore lint/performance/useDomNodeTextContent: the text of a script must not count
    const isBlank = () => !document.body.innerText.trim() && !document.querySelector('img, svg, canvas, video, iframe');
    function report(): void {
      notify('openai/loaded', { isBlank: isBlank() });
      if (!isBlank()) return;
      const drawing = new MutationObserver(() => {
        if (isBlank()) return;
        drawing.disconnect();
        report();
      });
      drawing.observe(document.body, { subtree: true, childList: true, characterData: true });
    }
    // A blank page may still be importing its scripts.
    setTimeout(report, isBlank() ? BLANK_WAIT_MS : 0);
  });
  notify('openai/listening');
}

/** A frame's name is the one thing that a page can read of its host before its first script, which runs it. */
export const openAiFrameName = (globals: JsonObject) =>
  `(${installOpenAi}).bind(null, ${JSON.stringify(JSON.stringify(globals))})`;
