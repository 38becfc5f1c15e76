import { useId } from 'react';
import { quoted } from '#shared/format.ts';
import type { Question } from '#shared/questions.ts';
import { redirectProblem } from '#shared/sign-in.ts';
import { Button } from '../ui/Button.tsx';
import { ConsentDialog, Dialog } from '../ui/overlays.tsx';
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
  const input = (name: keyof typeof client) => ({
    id: id + name,
    className: 'input mono',
    value: client[name],
    onChange: ({ target }: { target: { value: string } }) => setClient({ ...client, [name]: target.value }),
  });
  const footer = (
    <>
      {tool && <Button onClick={() => answer({ verdict: 'send' })}>Send My Token from {tool}</Button>}
      <span className="grow" />
      <Button onClick={() => answer(null)}>Cancel</Button>
      <Button look="primary" type="submit" form={id} disabled={client.clientId.trim() === '' || problem !== undefined}>
        Continue
      </Button>
    </>
  );
  return (
    <Dialog title={`${quoted(serverName)} needs a client ID`} footer={footer} onDismiss={() => answer(null)}>
      <p>{REGISTERING[tool ?? 'other']}</p>
      <Terms question={question} />
      <form id={id} className="field" action={() => answer({ verdict: 'client', ...client })}>
        <label htmlFor={`${id}clientId`}>Client ID</label>
        <input data-autofocus {...input('clientId')} />
        <label htmlFor={`${id}clientSecret`}>Client secret</label>
        <input {...input('clientSecret')} type="password" placeholder="optional; kept in the system's keychain" />
        <label htmlFor={`${id}redirectUri`}>Redirect URI</label>
        <input {...input('redirectUri')} aria-invalid={problem !== undefined} aria-describedby={`${id}about`} />
        <p id={`${id}about`} className={problem ? 'error' : 'soft'}>
          {problem ?? 'Register this address with the client, or enter the one that it has.'}
        </p>
      </form>
    </Dialog>
  );
}
