import {
  Button,
  DialogBody,
  DialogFooter,
  DialogHeader,
  DialogTrigger,
  Flex,
  type ButtonProps,
} from '@backstage/ui';
import { useId, useRef, useState, type FormEvent, type ReactNode } from 'react';
import { useAttempt } from '../api/useAttempt';
import type { ActionProps } from './ActionButton';
import { AttemptFailure } from './AttemptFailure';
import styles from './display.module.css';
import { Modal } from './Modal';
import { SinglePressButton } from './SinglePressButton';

interface ActionDialogProps extends ActionProps {
  /** The button that opens it. */
  trigger: ButtonProps;
  title: string;
  /** The words on its two buttons. */
  yes: string;
  no?: string;
  /** Of the button that acts. */
  isDisabled?: boolean;
  /** Takes the trigger away, but not from under someone who has the dialog open. */
  isWithdrawn?: boolean;
  /** False keeps it shut. */
  mayOpen?(): boolean;
  /** It has closed, and given the focus back to its trigger. */
  onClosed?(): void;
  /** The content of its form. Keep the fields' state outside, so that closing it loses nothing. */
  children: ReactNode;
}

/** An `ActionButton` for a drastic step. It asks first, and stays open until the step has worked. */
export function ActionDialog({
  trigger,
  title,
  yes,
  no = 'Go back',
  failed,
  isDisabled,
  isWithdrawn,
  mayOpen = () => true,
  onAction,
  onClosed,
  attempt: shared,
  children,
}: ActionDialogProps) {
  const formId = useId();
  const own = useAttempt();
  const attempt = shared ?? own;
  const [isOpen, setOpen] = useState(false);
  const wasOpen = useRef(false);

  function toggle(wanted: boolean) {
    attempt.dismiss();
    wasOpen.current = !wanted;
    setOpen(wanted && mayOpen());
  }

  async function submit(event: FormEvent) {
    event.preventDefault();
    // React would carry it out of the dialog, to a form around the trigger.
    event.stopPropagation();
    // A dialog that has closed still takes presses while it fades.
    if (isOpen && !isDisabled && (await attempt.run(onAction))) toggle(false);
  }

  function refocus() {
    if (wasOpen.current) onClosed?.();
    wasOpen.current = false;
  }

  if (isWithdrawn && !isOpen) return null;
  const failure = <AttemptFailure title={failed} attempt={attempt} />;
  return (
    <>
      <DialogTrigger isOpen={isOpen} onOpenChange={toggle}>
        <SinglePressButton
          variant="secondary"
          {...trigger}
          isPending={attempt.pending && !isOpen}
          onFocus={refocus}
        />
        <Modal isDismissable={false}>
          <DialogHeader>{title}</DialogHeader>
          <DialogBody>
            <form id={formId} onSubmit={submit}>
              <Flex direction="column" gap="3">
                {children}
              </Flex>
            </form>
          </DialogBody>
          <DialogFooter className={styles.row}>
            <Button variant="secondary" slot="close">
              {attempt.pending ? 'Close' : no}
            </Button>
            <SinglePressButton
              destructive
              type="submit"
              form={formId}
              isDisabled={isDisabled}
              isPending={attempt.pending}
            >
              {yes}
            </SinglePressButton>
            {isOpen && failure}
          </DialogFooter>
        </Modal>
      </DialogTrigger>
      {!isOpen && failure}
    </>
  );
}
