// What `open({ persist })` loads. It is a file of its own in the package, so that other pages do not fetch it.

export { SharedSession } from './sharing/session.js';
export { deleteFromOpfs, keepStorage } from './sharing/storage.js';
