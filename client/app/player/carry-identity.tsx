import { useEffect } from 'preact/hooks';
import { Dialog } from '../../ui/dialog.tsx';
import { Loading, Message, Scene } from '../home/scene.tsx';
import { Button } from '../parts/button.tsx';
import { closeDialog, showDialog } from '../parts/dialogs.tsx';
import { LinkField } from '../parts/fields.tsx';
import { useLoaded } from '../parts/tasks.ts';
import { toast } from '../parts/toasts.tsx';
import { navigate, rewriteAddress } from '../route.ts';
import { client, shareUrl } from '../server.ts';
import { player, replaceIdentity, whoHolds } from './identity.ts';

export function IdentityLinkDialog() {
  return (
    <Dialog title="Use another browser" onClose={closeDialog}>
      <p>
        Open this link there to be <bdi class="name">{player.value?.name}</bdi>, with all your worlds. Keep a
        copy, and you can get back in if this browser is ever cleared.
      </p>
      <LinkField label="Your private link" link={`${shareUrl()}/#/identity/${client.token}`} />
      <p class="callout">Whoever has this link is you. To bring a friend, use Invite.</p>
    </Dialog>
  );
}

const goHome = () => navigate('', { replace: true });

/** Where an identity link leads. */
export function IdentityScreen({ token }: { token: string }) {
  const { value, error, reload } = useLoaded(async () => ({ holder: await whoHolds(token) }));
  const holder = value?.holder;
  const needsAsking = player.value && player.value.playerId !== holder?.playerId;
  const accept = () => {
    if (!holder) return;
    replaceIdentity(token, holder);
    toast(`Welcome back, ${holder.name}`);
    goHome();
  };
  // The token should not stay in the address bar, to be copied by mistake.
  useEffect(() => rewriteAddress(''), []);
  useEffect(() => {
    if (!needsAsking) accept();
  }, [holder]);

  if (error) {
    return (
      <Message title="The link could not be checked" text={error.message}>
        <Button look="primary" label="Try again" onClick={reload} />
      </Message>
    );
  }
  if (value && !holder) {
    return (
      <Message title="This link does not work here" text="It is cut short, or belongs to another server.">
        <Button look="primary" label="Back to the start" onClick={goHome} />
      </Message>
    );
  }
  if (!holder || !needsAsking) return <Loading />;
  return (
    <Scene>
      <section class="panel stack">
        <h2>
          Switch to <bdi>{holder.name}</bdi>?
        </h2>
        <p>
          This browser is <bdi class="name">{player.value?.name}</bdi> now. After the switch it reaches that
          player's worlds only with their private link, so copy it first.
        </p>
        <Button label="Show my current link" onClick={() => showDialog(<IdentityLinkDialog />)} />
        <div class="dialog-actions">
          <Button label="Stay as I am" onClick={goHome} />
          <Button look="danger" label="Switch" onClick={accept} />
        </div>
      </section>
    </Scene>
  );
}
