// An apostrophe keeps a spreadsheet from running text as a formula. Text that looks guarded already gets one
// more, so that taking one off always gives what was written.

export const APOSTROPHE = 39;
const FORMULA = /^'*(?:[\t\r]|\s*[=+\-@＝＋－＠])/;
const NEGATIVE_NUMBER = /^'*-\d+(?:[.,]\d+)?$/;

function needsGuard(text: string): boolean {
  return FORMULA.test(text) && !NEGATIVE_NUMBER.test(text);
}

export function guarded(text: string): string {
  return needsGuard(text) ? `'${text}` : text;
}

export function isGuarded(text: string): boolean {
  return text.startsWith("'") && needsGuard(text);
}
