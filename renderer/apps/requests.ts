import './jitless.ts';
import { ProtocolError } from '@modelcontextprotocol/client';
import { type AppBridge, getViewDisplayModes, type McpUiResourceMeta } from '@modelcontextprotocol/ext-apps/app-bridge';
import type { AppMethod } from '#shared/apps/app.ts';
import { request } from '../host/request.ts';
import type { DisplayMode, Surroundings } from './host-context.ts';

export interface RequestListener {
  /** Returns the mode that the App gets. */
  displayMode(wanted: DisplayMode): DisplayMode;
  message(text: string): void;
}

interface Asker {
  id: string;
  meta: McpUiResourceMeta;
  activity: { requests: number };
  surroundings(): Surroundings;
}

/** Answers what an App asks. All but the display mode is the host thread's to decide. */
export function answerRequests(
  bridge: AppBridge,
  { id, meta, activity, surroundings }: Asker,
  listener: RequestListener,
): void {
  const forward = (method: AppMethod) => async (params: object | undefined) => {
    activity.requests++;
    const answer = await request('apps.request', {
      id,
      method,
      params: JSON.stringify(params ?? {}),
    }).finally(() => activity.requests--);
    const { result, error } = JSON.parse(answer);
    if (error) throw new ProtocolError(error.code, error.message, error.data);
    return result;
  };
  bridge.oncalltool = forward('tools/call');
  bridge.onreadresource = forward('resources/read');
  bridge.onlistresources = forward('resources/list');
  bridge.onlistresourcetemplates = forward('resources/templates/list');
  bridge.onlistprompts = forward('prompts/list');
  bridge.onopenlink = forward('ui/open-link');
  bridge.onupdatemodelcontext = forward('ui/update-model-context');
  bridge.onmessage = (params) => {
    listener.message(params.content.flatMap((block) => (block.type === 'text' ? block.text : [])).join('\n'));
    return forward('ui/message')(params);
  };
  bridge.onrequestdisplaymode = async ({ mode }) => {
    const isDeclared = getViewDisplayModes(meta, bridge.getAppCapabilities())?.includes(mode) ?? true;
    return {
      mode: isDeclared && !surroundings().isVsCode ? listener.displayMode(mode) : surroundings().displayMode,
    };
  };
  if (surroundings().isVsCode) return;
  bridge.ondownloadfile = forward('ui/download-file');
  bridge.onsetviewstate = forward('ui/set-view-state');
  bridge.oncreatesamplingmessage = forward('sampling/createMessage');
}
