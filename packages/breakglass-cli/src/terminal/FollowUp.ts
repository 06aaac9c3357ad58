import {
  isFinal,
  messageOf,
  whyNoShell,
  type BreakglassClient,
  type Session,
} from '@tower/plugin-breakglass-common/internal';
import { terminalSize } from './LocalTerminal';

/** A request for more, watched from the terminal of the session that it is to replace. */
export class FollowUp {
  private isStartedHere = false;
  private told: string | undefined;

  constructor(
    private readonly client: BreakglassClient,
    private session: Session,
  ) {}

  /** As it is now, and whether this terminal is to go on in it. */
  async settle(): Promise<{ next: Session; goesOn: boolean }> {
    const next = await this.client.session(this.session.id);
    const isRunning = next.state === 'starting' || next.state === 'active';
    return { next, goesOn: this.isStartedHere && isRunning };
  }

  /** Answers what the user should be told, once for each change. */
  async look(): Promise<string | undefined> {
    if (this.told !== undefined && isFinal(this.session.state))
      return undefined;
    const { id } = this.session;
    this.session = await this.client.session(id).catch(() => this.session);
    const message = describeFollowUp(this.session);
    if (message === this.told) return undefined;
    this.told = message;
    return message;
  }

  /** Answers what the user should be told. */
  async start(): Promise<string> {
    try {
      this.session = await this.client.start(this.session.id, terminalSize());
      this.isStartedHere = true;
      return 'The new shell is starting.';
    } catch (error) {
      return messageOf(error);
    }
  }
}

function describeFollowUp(session: Session): string {
  const { state, error } = session;
  if (state === 'starting' || state === 'active') return '';
  return state === 'approved'
    ? `${error?.message ?? 'Your request for more is ready.'} After Enter, ~> goes over to the new shell.`
    : whyNoShell(session);
}
