export const ORDER = {
  orderTitle: ["Check an order number", "校验订单号"],
  orderLabel: ["Order number, as typed or pasted", "订单号（可直接输入或粘贴）"],
  sampleValid: ["Valid", "有效"],
  sampleLetter: ["O for 0", "把 0 写成 O"],
  sampleDate: ["Month 13", "13 月"],
  sampleSwap: ["Swapped digits", "数字颠倒"],
  sampleSheet: ["Spreadsheet", "被表格舍入"],
  date: ["date", "日期"],
  checkDigit: ["check digit", "校验位"],
  templateLabel: ["Template, which you can change", "模板（可以修改）"],
  syntax: ["How to write a template", "模板怎么写"],
  syntaxSerial: [
    "The serial, here of 6 digits. Every template has one.",
    "流水号，此处为 6 位。每个模板都必须有。",
  ],
  syntaxDate: [
    "The date: YYYY or YY, then as many as you like of MM, DD, HH and mm, with none left out between.",
    "日期：先写 YYYY 或 YY，再按需依次写 MM、DD、HH、mm，中间不能跳过。",
  ],
  syntaxField: [
    "A number of your own, with its name and width.",
    "自定义的数字字段，写明名称和位数。",
  ],
  syntaxLiteral: [
    "Letters, digits and - _ . / print as they are.",
    "字母、数字和 - _ . / 原样输出。",
  ],
  syntaxCheck: [
    "A check digit, which comes last. The others are damm, verhoeff, gs1, mod97 and luhn-shifted.",
    "校验位，必须放在最后。也可以用 damm、verhoeff、gs1、mod97 或 luhn-shifted。",
  ],
  templateSerial: [
    "The template needs a serial, such as {serial:6}.",
    "模板缺少流水号，例如 {serial:6}。",
  ],
  templateEdge: ["A template cannot start or end with punctuation.", "模板不能以标点开头或结尾。"],
  templateLong: [
    "A template and its numbers have %1 characters at most.",
    "模板及其生成的号码最多 %1 个字符。",
  ],
  templateGap: [
    "The date leaves a part out. Go from the year down; MM is the month and mm the minute.",
    "日期缺了一级。请从年份起依次写；MM 是月，mm 是分钟。",
  ],
  templateOpen: ["The brace at character %1 is not closed.", "第 %1 个字符处的花括号没有闭合。"],
  templateCheck: [
    "Character %1 follows the check digit, which must come last.",
    "第 %1 个字符在校验位之后，而校验位必须放在最后。",
  ],
  templateLiteral: [
    "Character %1 is not allowed. Outside braces, use A to Z, digits and - _ . /",
    "第 %1 个字符不能用。花括号外只能写英文字母、数字和 - _ . /",
  ],
  templateField: [
    "The field at character %1 needs a name of its own that starts with a letter, and a width of 1 to 15, as in {shop:3}.",
    "第 %1 个字符处的字段有误：名称须以英文字母开头且不能重复，位数为 1 到 15，例如 {shop:3}。",
  ],
  templateWidth: [
    "The field at character %1 has no width. Add its number of digits, as in %2.",
    "第 %1 个字符处的字段缺少位数。请写明位数，例如 %2。",
  ],
  templateBraces: [
    "The braces at character %1 should hold a field with its width, such as shop:3, a check digit, or date codes that are not used yet.",
    "第 %1 个字符处的花括号里应是带位数的字段（如 shop:3）、校验位，或尚未用过的日期代码。",
  ],
} as const;
