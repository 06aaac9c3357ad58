// No registry answers to `.invalid`, so an image that is not on the node is never fetched.

export const PAUSE_IMAGE = 'lab.invalid/pause:1';
export const BUSYBOX_IMAGE = 'lab.invalid/busybox:1';
export const WEB_IMAGE = 'lab.invalid/web:1';
export const WAYS_IMAGE = 'lab.invalid/ways:1';
export const JAVA_IMAGE = 'lab.invalid/java:1';
export const PYTHON_IMAGE = 'lab.invalid/python:1';
export const DEBUG_IMAGE_NAME = 'lab.invalid/breakglass-debug';
