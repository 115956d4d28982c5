// All that the page says, in English and in Chinese.
import type { ErrorCode, TickmintError } from "tickmint/wasm";

const WORDS = {
  title: ["Tickmint playground", "Tickmint 演练场"],
  lead: [
    "IDs that fail rather than repeat. All of this runs in your browser.",
    "宁可报错，也不重复的 ID。一切都在你的浏览器里运行。",
  ],
  orderTitle: ["Check an order number", "校验订单号"],
  orderLabel: ["Order number, as typed or pasted", "订单号（可直接输入或粘贴）"],
  orderGood: ["This is a valid order number.", "订单号有效。"],
  sampleValid: ["Valid", "有效"],
  sampleLetter: ["O for 0", "把 0 写成 O"],
  sampleDate: ["Month 13", "13 月"],
  sampleSwap: ["Swapped digits", "数字颠倒"],
  sampleSheet: ["From a spreadsheet", "被表格截断"],
  templateSummary: ["Use another template", "换一个模板"],
  templateLabel: ["Template", "模板"],
  period: ["period", "时段"],
  business: ["business", "业务"],
  region: ["region", "地区"],
  serial: ["serial", "流水号"],
  checkDigit: ["check digit", "校验位"],
  decodeTitle: ["Decode an ID", "解析 ID"],
  presetLabel: ["Layout", "位布局"],
  issuedAt: ["Issued at %", "生成于 %"],
  time: ["time", "时间"],
  datacenter: ["datacenter", "数据中心"],
  worker: ["worker", "机器号"],
  process: ["process", "进程"],
  shard: ["shard", "分片"],
  sequence: ["sequence", "序列号"],
  bits: ["% bits", "% 位"],
  designTitle: ["Design a layout", "设计位布局"],
  timeBits: ["Time bits", "时间位数"],
  workerBits: ["Worker bits", "机器号位数"],
  sequenceBits: ["Sequence bits", "序列号位数"],
  tick: ["Tick (ms)", "时间单位（毫秒）"],
  epoch: ["Epoch (UTC)", "起始日期（UTC）"],
  incomplete: [
    "Give each field a whole number, and the epoch a date.",
    "请在每一栏填入整数，并选择起始日期。",
  ],
  lastsUntil: ["It lasts until %.", "可用到 %。"],
  endedAt: ["It ended on %.", "已于 % 用尽。"],
  lifetime: ["lifetime", "寿命"],
  years: ["% years", "% 年"],
  workers: ["worker numbers", "机器号数量"],
  perWorker: ["IDs a second, each", "每个机器号每秒"],
  inAll: ["IDs a second, in all", "每秒总量"],
  fitsNumber: ["exact as a JavaScript number", "JavaScript 数字能否精确表示"],
  yes: ["yes", "能"],
  no: ["no: send IDs as text", "不能，请用字符串传输"],
  clockTitle: ["Set the clock back", "把时钟往回拨"],
  clockHint: [
    "A generator issues ten IDs a second. Drag or jump: no ID comes twice.",
    "生成器每秒发出十个 ID。无论怎么拨，ID 都不会重复。",
  ],
  backLabel: ["The clock is set back by", "时钟回拨"],
  seconds: ["% s", "% 秒"],
  policyLabel: ["More than a second back", "回拨超过一秒时"],
  policyRefuse: ["Refuse until it catches up (default)", "报错，直到时钟追上（默认）"],
  policySpare: ["Claim another worker number", "改用另一个机器号"],
  pause: ["Pause", "暂停"],
  resume: ["Resume", "继续"],
  issuing: ["Issuing with worker %.", "正在用机器号 % 发号。"],
  holding: [
    "Holding: the clock is behind, so IDs go on from the latest tick.",
    "保持：时钟落后，继续沿用最近的时间发号。",
  ],
  refusing: [
    "Refusing with clock_moved_back until the clock has caught up.",
    "时钟回拨过多：追上之前一律报 clock_moved_back。",
  ],
  keyIds: ["time in each ID", "ID 中的时间"],
  keyClock: ["clock", "时钟"],
  keyRefused: ["refused", "已拒绝"],
  latest: ["latest ID", "最新 ID"],
  issued: ["issued", "已发出"],
  refusals: ["refused", "已拒绝"],
  repeats: ["repeats", "重复"],
} as const;

/** The library's own messages are English. `%` is the position, counted from 1. */
const CAUSES: Partial<Record<ErrorCode, string>> = {
  empty: "还没有输入内容。",
  bad_character: "第 % 个字符不对。",
  bad_length: "位数不对。",
  bad_check_digit: "校验位不符，可能有数字写错或颠倒。",
  bad_date: "日期不存在，请从第 % 个字符查起。",
  bad_field: "从第 % 个字符起的流水号是 0，不会被发出。",
  spreadsheet_damage: "末尾几位已丢失，多半是被电子表格舍入了。请按文本重新导出。",
  invalid_argument: "数值超出范围。",
  invalid_config: "这样的设置不可用。",
};

export type Word = keyof typeof WORDS;

const isChinese = (): boolean => document.documentElement.lang.startsWith("zh");

export function say(word: Word, value: string | number = ""): string {
  return WORDS[word][Number(isChinese())].replace("%", () => String(value));
}

/** The name of a field, in translation if it is a usual one. */
export function fieldName(name: string): string {
  const usual = [
    "time",
    "datacenter",
    "worker",
    "process",
    "shard",
    "sequence",
    "business",
    "region",
  ];
  return usual.includes(name) ? say(name as Word) : name;
}

/** A sentence, and any detail. */
export function explain({ code, message, position = 0 }: TickmintError): [string, string?] {
  const cause = isChinese() ? CAUSES[code] : undefined;
  if (cause) return [cause.replace("%", String(position + 1)), message];
  return [`${message[0].toUpperCase()}${message.slice(1)}.`];
}

export function number(value: number): string {
  return value.toLocaleString(document.documentElement.lang, {
    maximumSignificantDigits: value < 100 ? 3 : 16,
  });
}
