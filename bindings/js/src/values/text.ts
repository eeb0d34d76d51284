// Strings as UTF-8. Half of a surrogate pair, which UTF-8 has no form for and which cutting a string
// can leave, is written as if it were a character, so that it too comes back as it was.

const encoder = new TextEncoder();
const strict = new TextDecoder("utf-8", { fatal: true, ignoreBOM: true });
const lenient = new TextDecoder("utf-8", { ignoreBOM: true });

// Below this length, a loop here is faster than a call to the platform.
const SHORT = 48;
const codes = Array.from({ length: SHORT }, (_, length) => new Array<number>(length).fill(0));

/** Needs room for three bytes for each of `text.length`. Gives the end of what it wrote. */
export function encodeText(text: string, bytes: Uint8Array, start: number): number {
  if (text.length >= SHORT && text.isWellFormed()) {
    return start + encoder.encodeInto(text, bytes.subarray(start, start + text.length * 3)).written;
  }
  let at = start;
  for (let i = 0; i < text.length; i++) {
    let code = text.charCodeAt(i);
    if (code < 0x80) {
      bytes[at++] = code;
      continue;
    }
    code = text.codePointAt(i)!;
    const following = code < 0x800 ? 1 : code < 0x10000 ? 2 : 3;
    if (following === 3) i++;
    bytes[at++] = (0xff80 >> following) | (code >> (6 * following));
    for (let left = following - 1; left >= 0; left--)
      bytes[at++] = 0x80 | ((code >> (6 * left)) & 63);
  }
  return at;
}

export function decodeText(bytes: Uint8Array, start: number, end: number): string {
  if (end - start < SHORT) {
    const ascii = codes[end - start]!;
    let bits = 0;
    for (let i = 0; i < ascii.length; i++) bits |= ascii[i] = bytes[start + i]!;
    if (bits < 0x80) return String.fromCharCode.apply(null, ascii);
  }
  try {
    return strict.decode(bytes.subarray(start, end));
  } catch {
    return decodeWithSurrogates(bytes.subarray(start, end));
  }
}

function decodeWithSurrogates(bytes: Uint8Array): string {
  let text = "";
  let done = 0;
  for (let i = 0; i + 2 < bytes.length; i++) {
    const second = bytes[i + 1]!;
    const third = bytes[i + 2]!;
    if (bytes[i] !== 0xed || (second & 0xe0) !== 0xa0 || (third & 0xc0) !== 0x80) continue;
    text += lenient.decode(bytes.subarray(done, i));
    text += String.fromCharCode(0xd000 | ((second & 63) << 6) | (third & 63));
    done = i + 3;
  }
  return text + lenient.decode(bytes.subarray(done));
}
