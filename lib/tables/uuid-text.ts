/** A UUID as it is written, from its hexadecimal digits. */
export function uuidText(digits: string): string {
  return digits.padStart(32, "0").replace(/^(.{8})(.{4})(.{4})(.{4})/, "$1-$2-$3-$4-");
}
