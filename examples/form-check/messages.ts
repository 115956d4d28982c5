// What the check says. Positions count from 1.

/** A character in quotes, or its code point if it cannot be seen. */
export function quote(character: string): string {
  if (/[\p{L}\p{N}\p{P}\p{S}]/u.test(character)) return `“${character}”`;
  return `U+${character.codePointAt(0)?.toString(16).toUpperCase().padStart(4, "0")}`;
}

const units = (digitsOnly: boolean): string => (digitsOnly ? "digits" : "letters and digits");

export const ENGLISH = {
  valid: "This is a valid order number.",
  progress: (found: number, expected: number, digitsOnly: boolean): string =>
    `${found} of ${expected} ${units(digitsOnly)}`,
  length: (found: number, expected: number, digitsOnly: boolean): string =>
    `An order number has ${expected} ${units(digitsOnly)}, and this has ${found}.`,
  character: (position: number, found: string, digitsOnly: boolean): string =>
    `Character ${position}, ${quote(found)}, ${digitsOnly ? "should be a digit" : "does not belong there"}.`,
  date: (position: number): string =>
    `There is no such date. Check the digits from character ${position}.`,
  zeroSerial: (position: number): string =>
    `No order has the serial 0. Check the digits from character ${position}.`,
  checkDigit: "The check digit does not match. Look for a wrong digit, or two that are swapped.",
  rounded: "A spreadsheet has probably rounded this number. Copy it again from the original.",
  noNumber: "There is no order number in this text.",
  several: "This text holds more than one number. Enter one alone.",
  tooLong: (max: number): string => `This text is over ${max} characters long. Enter one number.`,
};

export type Messages = typeof ENGLISH;

export const CHINESE: Messages = {
  valid: "订单号有效。",
  progress: (found, expected) => `已输入 ${found} 位，共 ${expected} 位`,
  length: (found, expected) => `订单号应有 ${expected} 位，这里有 ${found} 位。`,
  character: (position, found, digitsOnly) =>
    `第 ${position} 个字符${quote(found)}${digitsOnly ? "应为数字" : "不应出现在这里"}。`,
  date: (position) => `这个日期不存在，请从第 ${position} 个字符查起。`,
  zeroSerial: (position) => `流水号不会是 0，请从第 ${position} 个字符查起。`,
  checkDigit: "校验位不符，可能有数字写错或颠倒。",
  rounded: "末尾几位已丢失，多半是被电子表格舍入了。请从原处重新复制。",
  noNumber: "这段文字里没有订单号。",
  several: "这段文字里有不止一个号码，请只输入一个。",
  tooLong: (max) => `内容超过了 ${max} 个字符，请只输入一个号码。`,
};
