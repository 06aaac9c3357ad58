// The codes of the events that recordings add to asciicast v2. Other players skip them.

/** It follows an `o` or `i` event whose bytes were not UTF-8, and holds those exact bytes in base64. */
export const exactBytesCode = 'b';

/** Its text is one event of the activity record, as JSON. */
export const activityCode = 'a';

/** Inside an event's text every quote is escaped, so this matches only a line's own code. */
export const activityMarker = `,"${activityCode}","`;

/** Its text is JSON with one piece of a command: its arguments, its bytes or its status. The `o` event after it shows that piece. */
export const commandCode = 'c';
