/**
 * For loops over text from anywhere. V8 has many kinds of string, and once `text.charCodeAt` has met five of
 * them, it looks the method up again for every character.
 */
export function codeAt(text: string, index: number): number {
  return String.prototype.charCodeAt.call(text, index);
}
