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
