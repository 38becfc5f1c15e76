import { APPROVAL_SCOPE_LABELS } from '#shared/questions.ts';
import { act, useHost } from '../host/state.ts';
import { Button } from '../ui/Button.tsx';
import { PageFrame } from '../ui/page.tsx';

export default function ApprovalsPage() {
  const approvals = useHost((state) => state.approvals);
  const resetAll = (
    <Button disabled={approvals.length === 0} onClick={() => act('approvals.revoke', {})}>
      Reset All
    </Button>
  );
  return (
    <PageFrame title="Tool approvals" actions={resetAll}>
      <p className="soft">
        {approvals.length === 0
          ? 'None yet. When you allow a call for longer than once, it is listed here.'
          : 'You are not asked about these. An approval ends when the definition of its server or its tool changes.'}
      </p>
      <ul className="page-list">
        {approvals.map(
          ({ id, serverName, tool, sampling, project, devOrigin, isRefusal, isAutomatic, scope, workspace }) => (
            <li key={id} className="row">
              <strong className="ellipsis">{serverName}</strong>
              {tool === undefined ? (
                <span>
                  {(sampling && `sampling ${sampling}`) ||
                    (project && `the saved calls of ${project}`) ||
                    (devOrigin ? `its Apps may use the dev server ${devOrigin}` : 'every tool')}
                </span>
              ) : (
                <code className="ellipsis">{tool}</code>
              )}
              <span className="soft ellipsis grow">
                {isRefusal ? 'never' : workspace ? `in ${workspace}` : APPROVAL_SCOPE_LABELS[scope]}
                {isAutomatic && ', and by itself when the source changes'}
              </span>
              <Button onClick={() => act('approvals.revoke', { id })}>Revoke</Button>
            </li>
          ),
        )}
      </ul>
    </PageFrame>
  );
}
