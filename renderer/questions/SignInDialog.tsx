import { type ComponentProps, useId } from 'react';
import { quoted } from '#shared/format.ts';
import type { Question } from '#shared/questions.ts';
import { redirectProblem } from '#shared/sign-in.ts';
import { Button } from '../ui/Button.tsx';
import { Labelled, TextInput } from '../ui/inputs.tsx';
import { ConsentDialog, SubmitDialog } from '../ui/overlays.tsx';
import { Facts } from '../ui/page.tsx';
import { type QuestionProps, useKept } from './question.ts';

const REGISTERING = {
  gh: "Create an OAuth app in GitHub's developer settings, and enter its ID and secret.",
  az: 'Register an application in Entra, for mobile and desktop, and enter its ID. If its redirect URI is http://localhost, enter that too.',
  other: 'This provider does not let the workbench register itself. Register a client there, and enter its ID.',
};

function Terms({ question }: { question: Question<'sign-in' | 'client'> }) {
  const { address, issuer, scope } = question;
  return (
    <Facts>
      {{
        'Token goes to': <code>{address}</code>,
        Provider: <code>{issuer}</code>,
        Scopes: scope && <code>{scope}</code>,
      }}
    </Facts>
  );
}

export function SignInDialog({ question, answer }: QuestionProps<'sign-in'>) {
  const { serverName, tool, isInResult, refusal } = question;
  return (
    <ConsentDialog
      title={tool ? `Give ${quoted(serverName)} your token from ${tool}?` : `Sign in to ${quoted(serverName)}?`}
      refusal="Cancel"
      consent={tool ? 'Send the Token' : 'Sign In'}
      onConsent={() => answer({ verdict: 'send' })}
      onDismiss={() => answer(null)}
    >
      <p>
        {tool
          ? `The server can then do all that this token allows, in your name.`
          : isInResult
            ? 'The tool answered that it wants a sign-in. Your browser opens, and you can then run it again.'
            : 'The server wants a sign-in for this request. Your browser opens, and the request then goes again.'}
      </p>
      {refusal && <p className="warning">{refusal.message}</p>}
      <Terms question={question} />
    </ConsentDialog>
  );
}

export function ClientDialog({ question, answer }: QuestionProps<'client'>) {
  const id = useId();
  const { serverName, tool, redirectUri } = question;
  const [client, setClient] = useKept(question, 'client', { clientId: '', clientSecret: '', redirectUri });
  const problem = redirectProblem(client.redirectUri.trim());
  const input = (label: string, name: keyof typeof client, props?: Omit<ComponentProps<'input'>, 'onChange'>) => (
    <Labelled label={label} className="field">
      <TextInput {...props} value={client[name]} onChange={(text) => setClient({ ...client, [name]: text })} />
    </Labelled>
  );
  return (
    <SubmitDialog
      title={`${quoted(serverName)} needs a client ID`}
      action="Continue"
      isReady={client.clientId.trim() !== '' && problem === undefined}
      choices={tool && <Button onClick={() => answer({ verdict: 'send' })}>Send My Token from {tool}</Button>}
      onSubmit={() => answer({ verdict: 'client', ...client })}
      onDismiss={() => answer(null)}
    >
      <p>{REGISTERING[tool ?? 'other']}</p>
      <Terms question={question} />
      {input('Client ID', 'clientId')}
      {input('Client secret', 'clientSecret', {
        type: 'password',
        placeholder: "optional; kept in the system's keychain",
      })}
      {input('Redirect URI', 'redirectUri', { 'aria-invalid': problem !== undefined, 'aria-describedby': id })}
      <p id={id} className={problem ? 'error' : 'soft'}>
        {problem ?? 'Register this address with the client, or enter the one that it has.'}
      </p>
    </SubmitDialog>
  );
}
