import { RotateCw } from 'lucide-react';
import { runCommand } from '../commands/registry.ts';
import { useHost } from '../host/state.ts';
import { SignInButtons } from '../sign-in/SignInAlert.tsx';
import { wantsSignIn } from '../tree/icons.tsx';
import { Button } from '../ui/Button.tsx';

export function RestartButton({ serverId }: { serverId: string }) {
  const server = useHost((state) => state.servers[serverId]);
  if (server && wantsSignIn(server)) return <SignInButtons serverId={serverId} />;
  return (
    server?.status.state === 'error' && (
      <Button icon={RotateCw} onClick={() => runCommand('restartServer', serverId)}>
        Restart
      </Button>
    )
  );
}
