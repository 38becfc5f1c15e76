import { contextBridge, ipcRenderer } from 'electron';
import { EVENT_CHANNEL, REQUEST_CHANNEL } from '#shared/channels.ts';
import type { Bridge } from '#shared/contract.ts';

const bridge: Bridge = {
  request: (name, input) => ipcRenderer.invoke(REQUEST_CHANNEL, name, input),
  onEvent: (listener) => void ipcRenderer.on(EVENT_CHANNEL, (_, event) => listener(event)),
};

contextBridge.exposeInMainWorld('workbench', bridge);
