import {
  Button,
  DialogHeader,
  DialogTrigger,
  type ButtonProps,
} from '@backstage/ui';
import type { Session } from '@tower/plugin-breakglass-common/internal';
import { useRef, useState } from 'react';
import { Modal } from '../display/Modal';
import { draftFrom, type Draft } from '../request/draft';
import { MoreForm } from './MoreForm';
import type { FollowUp } from './useFollowUp';

interface AskForMoreProps {
  session: Session;
  /** The button that opens it. */
  trigger: ButtonProps;
  followUp: FollowUp;
  /** For the terminal to take the focus back. */
  onClosed(): void;
}

/** Asks for a session that replaces this one, without leaving its terminal. */
export function AskForMore({
  session,
  trigger,
  followUp,
  onClosed,
}: AskForMoreProps) {
  const [isOpen, setOpen] = useState(false);
  // Here, so that closing the dialog to look something up loses nothing.
  const [draft, setDraft] = useState<Draft>(() => draftFrom(session));
  const wasOpen = useRef(false);

  function toggle(wanted: boolean) {
    wasOpen.current = !wanted;
    setOpen(wanted);
  }

  function refocus() {
    if (wasOpen.current) onClosed();
    wasOpen.current = false;
  }

  return (
    <DialogTrigger isOpen={isOpen} onOpenChange={toggle}>
      <Button
        variant="secondary"
        aria-label="Ask for more"
        {...trigger}
        onFocus={refocus}
      />
      <Modal width={640} isDismissable={false}>
        <DialogHeader>Ask for more</DialogHeader>
        <MoreForm
          session={session}
          draft={draft}
          onChange={change => setDraft({ ...draft, ...change })}
          isClosing={!isOpen}
          isAskedAlready={followUp.isOpen}
          onAsked={request => {
            toggle(false);
            followUp.onAsked(request);
          }}
        />
      </Modal>
    </DialogTrigger>
  );
}
