import './pages.css';
import { ArrowRight, FolderOpen, Sparkles } from 'lucide-react';
import { type KeyboardEvent, useState } from 'react';
import { create } from 'zustand';
import { Cancelled, type Failure, Fault, failureOf } from '#shared/failure.ts';
import { runCommand } from '../commands/registry.ts';
import { request } from '../host/request.ts';
import { showFailure } from '../host/state.ts';
import { Button } from '../ui/Button.tsx';
import { FailureCard } from '../ui/Callout.tsx';

const EXAMPLES = {
  'A command': 'npx -y @modelcontextprotocol/server-everything',
  'An address': 'http://localhost:3000/mcp',
  JSON: '{ "mcpServers": { "notes": { "command": "notes-mcp" } } }',
  'An install link': 'vscode:mcp/install?…',
};

/** It may hold a secret, so it outlives a change of tab but is never stored. */
const usePastedText = create(() => '');

export function AddServerPage() {
  const text = usePastedText();
  const [failure, setFailure] = useState<Failure>();
  const [isAdding, setAdding] = useState(false);

  async function add() {
    if (isAdding || text.trim() === '') return;
    setFailure(undefined);
    setAdding(true);
    try {
      const { serverIds, skipped } = await request('servers.add', { text });
      if (skipped.length > 0)
        showFailure(new Fault('configuration', `Some entries were not added.\n${skipped.join('\n')}`));
      else if (serverIds.length > 0) usePastedText.setState('', true);
    } catch (error) {
      if (!(error instanceof Cancelled)) setFailure(failureOf(error));
    }
    setAdding(false);
  }

  function onKeyDown(event: KeyboardEvent) {
    if (event.key !== 'Enter' || event.shiftKey || event.nativeEvent.isComposing) return;
    event.preventDefault();
    void add();
  }

  return (
    <div className="pane">
      <div className="scroll welcome-scroll">
        <div className="welcome stack">
          <h1>Connect to an MCP server</h1>
          <p className="soft">Try its tools, and see every message that it sends.</p>
          <div className="welcome-box">
            <textarea
              // biome-ignore lint/a11y/noAutofocus: the page is this box
              autoFocus
              className="input mono"
              aria-label="Command, URL, JSON or install link"
              placeholder="Paste a command, a URL, JSON or an install link"
              value={text}
              onChange={({ target }) => usePastedText.setState(target.value, true)}
              onKeyDown={onKeyDown}
            />
            <Button look="primary" icon={ArrowRight} disabled={text.trim() === ''} onClick={add}>
              Connect
            </Button>
          </div>
          {failure && <FailureCard failure={failure} />}
          <div className="row wrap">
            <Button icon={FolderOpen} onClick={() => runCommand('openFolder')}>
              Open Folder
            </Button>
            <Button icon={Sparkles} onClick={() => runCommand('tryDemo')}>
              Try the Demo
            </Button>
          </div>
          <dl className="facts welcome-examples">
            {Object.entries(EXAMPLES).map(([kind, example]) => [
              <dt key={kind}>{kind}</dt>,
              <dd key={example} className="mono soft">
                {example}
              </dd>,
            ])}
          </dl>
        </div>
      </div>
    </div>
  );
}
