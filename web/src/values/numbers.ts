// Integers, floats, decimals and times as JavaScript's values.

import type { Bytes } from '../protocol.js';

type SmallIntegers = Int8Array | Int16Array | Int32Array | Uint8Array | Uint16Array | Uint32Array;
export type Numbers = SmallIntegers | Float32Array | Float64Array;
export type BigInts = BigInt64Array | BigUint64Array | bigint[];

interface ViewClass<View> {
  new (buffer: ArrayBuffer, offset: number, length: number): View;
  BYTES_PER_ELEMENT: number;
}

function view<View>(Class: ViewClass<View>, bytes: Bytes): View {
  return new Class(bytes.buffer, bytes.byteOffset, bytes.length / Class.BYTES_PER_ELEMENT);
}

export function floats(bytes: Bytes, width: number): Numbers {
  return width === 4 ? view(Float32Array, bytes) : view(Float64Array, bytes);
}

/** The integers as numbers, unless one of them is not a safe integer. */
export function plainIntegers(bytes: Bytes, width: number, signed: boolean): Numbers | undefined {
  if (width <= 4) {
    const classes = signed ? [Int8Array, Int16Array, Int32Array] : [Uint8Array, Uint16Array, Uint32Array];
    return view<SmallIntegers>(classes[width >> 1], bytes);
  }
  const words = view(Int32Array, bytes);
  const stride = width / 4;
  const numbers = new Float64Array(words.length / stride);
  for (let row = 0, at = 0; row < numbers.length; row++, at += stride) {
    const high = words[at + 1];
    const number = high * 2 ** 32 + (words[at] >>> 0);
    if (Math.abs(number) > Number.MAX_SAFE_INTEGER || (high < 0 && !signed)) return undefined;
    for (let word = 2; word < stride; word++) if (words[at + word] !== high >> 31) return undefined;
    numbers[row] = number;
  }
  return numbers;
}

export function bigIntegers(bytes: Bytes, width: number, signed: boolean): BigInts {
  if (width <= 4) return Array.from(plainIntegers(bytes, width, signed) ?? [], BigInt);
  if (width === 8) return signed ? view(BigInt64Array, bytes) : view(BigUint64Array, bytes);
  const words = view(BigUint64Array, bytes);
  const stride = width / 8;
  return Array.from({ length: words.length / stride }, (_, row) => {
    let value = 0n;
    for (let word = stride - 1; word >= 0; word--) value = (value << 64n) | words[row * stride + word];
    return signed ? BigInt.asIntN(8 * width, value) : value;
  });
}

function decimalText(unscaled: bigint, scale: number): string {
  const digits = String(unscaled < 0n ? -unscaled : unscaled).padStart(scale + 1, '0');
  const point = digits.length - scale;
  const fraction = digits.slice(point).replace(/0+$/, '');
  return `${unscaled < 0n ? '-' : ''}${digits.slice(0, point)}${fraction && '.'}${fraction}`;
}

const significantDigits = (text: string) => text.replace(/e.*|[-.]/g, '').replace(/^0+|0+$/g, '');

export function decimals(bytes: Bytes, width: number, scale: number, isExact: boolean): Float64Array | string[] {
  // Fifteen digits always print back the same, and dividing by an exact power of ten rounds as parsing does.
  const unscaled = isExact || scale > 22 ? undefined : plainIntegers(bytes, width, true);
  if (unscaled?.every((number) => Math.abs(number) < 1e15)) {
    const divisor = Number(`1e${scale}`);
    return new Float64Array(unscaled).map((number) => number / divisor);
  }
  const texts = Array.from(bigIntegers(bytes, width, true), (value) => decimalText(value, scale));
  const printsBack = (text: string) => significantDigits(String(Number(text))) === significantDigits(text);
  return !isExact && texts.every(printsBack) ? Float64Array.from(texts, Number) : texts;
}

export function times(bytes: Bytes, width: number, scale: number, isExact: boolean): Date[] | string[] {
  const signed = width === 8;
  const plain = isExact || scale > 3 ? undefined : plainIntegers(bytes, width, signed);
  if (plain) {
    const tickMs = 10 ** (3 - scale);
    return Array.from(plain, (ticks) => new Date(ticks * tickMs));
  }
  const ticks = Array.from(bigIntegers(bytes, width, signed));
  const perSecond = 10n ** BigInt(scale);
  if (!isExact && ticks.every((tick) => (tick * 1000n) % perSecond === 0n)) {
    return ticks.map((tick) => new Date(Number((tick * 1000n) / perSecond)));
  }
  return ticks.map((tick) => {
    const fraction = ((tick % perSecond) + perSecond) % perSecond;
    const seconds = new Date(Number((tick - fraction) / perSecond) * 1000).toISOString().slice(0, -5);
    return scale === 0 ? `${seconds}Z` : `${seconds}.${String(fraction).padStart(scale, '0')}Z`;
  });
}
