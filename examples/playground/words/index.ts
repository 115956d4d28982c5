// All that the page says, in English and in Chinese. `%1`, `%2` and `%3` stand for values.
import { CLOCK } from "./clock.js";
import { DECODE } from "./decode.js";
import { DESIGN } from "./design.js";
import { FAILOVER } from "./failover.js";
import { ORDER } from "./order.js";

type Phrase = readonly [english: string, chinese: string];

const WORDS = {
  title: ["Tickmint playground", "Tickmint 演练场"],
  lead: [
    "IDs that fail rather than repeat. All of this runs in your browser, and the page’s address keeps what you enter, so you can send it on.",
    "宁可报错，也不重复的 ID。一切都在你的浏览器里运行；输入的内容保存在网址中，可以直接发给同事。",
  ],
  ...ORDER,
  ...DECODE,
  ...DESIGN,
  ...CLOCK,
  ...FAILOVER,
} as const satisfies Record<string, Phrase>;

/** The usual names of fields, in Chinese. */
const FIELDS = new Map(
  Object.entries({
    time: "时间",
    datacenter: "数据中心",
    worker: "机器号",
    process: "进程",
    shard: "分片",
    sequence: "序列号",
    business: "业务",
    region: "地区",
    serial: "流水号",
  }),
);

export type Word = keyof typeof WORDS;

export const isChinese = (): boolean => document.documentElement.lang.startsWith("zh");

export function say(word: Word, ...values: (string | number)[]): string {
  return WORDS[word][Number(isChinese())].replace(/%(\d)/g, (_, place) => `${values[place - 1]}`);
}

export function fieldName(name: string): string {
  return (isChinese() && FIELDS.get(name)) || name;
}

export function number(value: number): string {
  return value.toLocaleString(document.documentElement.lang, {
    maximumSignificantDigits: value < 100 ? 3 : 16,
  });
}
