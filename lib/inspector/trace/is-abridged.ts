/** Whether two values that differ may have this same text. */
export function isAbridged(text: string): boolean {
  return /…|table of |bytes \(|\(unreadable\)/.test(text);
}
