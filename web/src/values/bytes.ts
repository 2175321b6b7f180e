// Bytes that come in pieces.

import type { Bytes } from '../protocol.js';

/** Always a copy, with a buffer of its own. */
export function joined(pieces: Uint8Array[]): Bytes {
  const bytes = new Uint8Array(pieces.reduce((sum, piece) => sum + piece.length, 0));
  pieces.reduce((at, piece) => (bytes.set(piece, at), at + piece.length), 0);
  return bytes;
}
