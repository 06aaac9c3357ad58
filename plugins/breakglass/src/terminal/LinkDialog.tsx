import {
  Button,
  DialogBody,
  DialogFooter,
  DialogHeader,
  Flex,
  Text,
} from '@backstage/ui';
import { Code } from '../display/layout';
import { Modal } from '../display/Modal';
import { SinglePressButton } from '../display/SinglePressButton';

/** A link's text is whatever the pod printed, so the user sees its real address before it opens. */
export function LinkDialog({
  url,
  onClose,
}: {
  url: URL | undefined;
  onClose(): void;
}) {
  if (!url) return null;
  return (
    <Modal isOpen onOpenChange={onClose}>
      <DialogHeader>Open this link?</DialogHeader>
      <DialogBody>
        <Flex direction="column" gap="3">
          <Text as="p">
            It was printed inside the pod, and leads to{' '}
            <strong>{url.host}</strong>:
          </Text>
          <Code>{url.href}</Code>
        </Flex>
      </DialogBody>
      <DialogFooter>
        <Button variant="secondary" slot="close">
          Do not open
        </Button>
        <SinglePressButton
          slot="close"
          onPress={() => window.open(url.href, '_blank', 'noopener,noreferrer')}
        >
          Open in a new tab
        </SinglePressButton>
      </DialogFooter>
    </Modal>
  );
}
