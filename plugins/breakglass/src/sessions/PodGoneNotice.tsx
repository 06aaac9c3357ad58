import { Notice } from '../display/Notice';
import { SinglePressButton } from '../display/SinglePressButton';

/** Another pod is offered, and never taken unasked: a live session ends by restarting it. */
export function PodGoneNotice({
  pod,
  successor,
  onAccept,
}: {
  pod: string;
  successor?: string;
  onAccept(successor: string): void;
}) {
  return (
    <Notice
      status="warning"
      title={`${pod} is gone`}
      action={
        successor && (
          <SinglePressButton
            variant="secondary"
            onPress={() => onAccept(successor)}
          >
            Use that pod
          </SinglePressButton>
        )
      }
    >
      {successor
        ? `${successor} is a current pod of the same workload.`
        : 'Its workload has no other pod now. Choose another in the form.'}
    </Notice>
  );
}
