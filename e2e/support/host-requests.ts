/** Gives the page `ask` and `call`, which go to the host as the window's own controls do, and `serverIds`. */
export const instrument = ({ page }) =>
  page.evaluate(async () => {
    window.ask = async (name, input) => {
      const { value, failure } = await window.workbench.request(name, input);
      if (failure) throw new Error(failure.message);
      return value;
    };
    window.serverIds = await new Promise((resolve) => {
      window.workbench.onEvent(({ snapshot }) => snapshot && resolve(snapshot.serverOrder));
      window.ask('state.subscribe', {});
    });
    window.call = async (key, values) => {
      const call = { serverId: window.serverIds[0], kind: 'tools', key, arguments: JSON.stringify(values) };
      const { runId } = await window.ask('runs.start', { ...call, force: false, isAutomatic: false });
      while ((await window.ask('runs.get', { id: runId }))?.status !== 'ok');
      return runId;
    };
  });
