import { contextBridge, ipcRenderer } from 'electron';
import { ANSWER_CHANNEL, EVENT_CHANNEL, REQUEST_CHANNEL } from '#shared/channels.ts';
import type { Bridge, Outcome } from '#shared/contract.ts';

const waiting = new Map<string, (outcome: Outcome) => void>();
let count = 0;

ipcRenderer.on(ANSWER_CHANNEL, (_, id, outcome) => {
  waiting.get(id)?.(outcome);
  waiting.delete(id);
});

const bridge: Bridge = {
  request: (name, input) =>
    new Promise((resolve) => {
      // After a reload, answers to the page before may still come.
      const id = `${performance.timeOrigin} ${count++}`;
      waiting.set(id, resolve);
      ipcRenderer.send(REQUEST_CHANNEL, id, name, input);
    }),
  onEvent: (listener) => void ipcRenderer.on(EVENT_CHANNEL, (_, event) => listener(event)),
};

contextBridge.exposeInMainWorld('workbench', bridge);
