export { openChannel } from './channel';
export { createChannelKey, type ChannelKey } from './key';
export type {
  Channel,
  ChannelExit,
  ChannelLane,
  ChannelOptions,
  Greetings,
  Interrupt,
} from './types';
export { RemoteCommand, type CommandOptions } from './command';
export { readRecord, type StreamRecord } from './records';
export { openTransfer, type Peer } from './transfer';
