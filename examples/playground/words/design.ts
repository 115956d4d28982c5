export const DESIGN = {
  designTitle: ["Design a layout", "设计位布局"],
  designHint: [
    "A Snowflake ID holds the ticks of time since an epoch, a worker number for each process, and a sequence within the tick.",
    "雪花 ID 由三部分组成：自起始日期以来的时间、每个进程的机器号，以及同一时间单位内的序列号。",
  ],
  timeBits: ["Time bits", "时间位数"],
  workerBits: ["Worker bits", "机器号位数"],
  sequenceBits: ["Sequence bits", "序列号位数"],
  tick: ["Tick (ms)", "时间单位（毫秒）"],
  epoch: ["Epoch (UTC)", "起始日期（UTC）"],
  outside: ["%1 must be a whole number from %2 to %3.", "%1必须是 %2 到 %3 的整数。"],
  epochRange: [
    "The epoch must be a date from 1973-03-04 to %1, or else 1970-01-01.",
    "起始日期必须在 1973-03-04 到 %1 之间，或者是 1970-01-01。",
  ],
  epochAhead: [
    "The epoch is in the future, so no ID could be issued until %1. Choose %2 or earlier.",
    "起始日期还没到，%1 之前无法发号。请选择 %2 或更早的日期。",
  ],
  tooManyBits: [
    "Time, worker and sequence add up to %1 bits. An ID has room for 63, and a sign bit.",
    "时间、机器号和序列号共 %1 位，而 ID 只有 63 位外加一个符号位。",
  ],
  spanTooLong: [
    "With a tick of %1 ms, time bits must be from 1 to %2.",
    "时间单位为 %1 毫秒时，时间位数必须是 1 到 %2。",
  ],
  lastsUntil: ["It lasts until %1.", "可用到 %1。"],
  endsSoon: [
    "It lasts only until %1. Add time bits, or lengthen the tick.",
    "只能用到 %1。请增加时间位数，或加大时间单位。",
  ],
  endedAt: [
    "It ended on %1. Add time bits, or choose a later epoch.",
    "已于 %1 用尽。请增加时间位数，或选择更晚的起始日期。",
  ],
  signFree: [
    "This uses %1 of 64 bits. The top one is the sign bit, which stays 0 so that IDs are positive in a BIGINT or a Java long.",
    "共用了 64 位中的 %1 位。最高位是符号位，始终为 0，这样 ID 在 BIGINT 或 Java 的 long 中都是正数。",
  ],
  signUsed: [
    "This uses all 64 bits, so the top bit of time is the sign bit. Tickmint stops before IDs would turn negative, so that bit adds no lifetime.",
    "64 位全部用上，时间的最高位就成了符号位。Tickmint 会在 ID 变成负数之前停止发号，所以这一位不会延长寿命。",
  ],
  lifetime: ["lifetime", "寿命"],
  years: ["%1 years", "%1 年"],
  workers: ["worker numbers", "机器号数量"],
  perWorker: ["IDs a second, each", "每个机器号每秒"],
  inAll: ["IDs a second, in all", "每秒总量"],
  fitsNumber: ["exact as a JavaScript number", "JavaScript 数字能否精确表示"],
  yes: ["yes", "能"],
  no: ["no: send IDs as text", "不能，请用字符串传输"],
  codeLabel: ["Code for this layout", "使用这个布局的代码"],
  shell: ["Command line", "命令行"],
  copy: ["Copy", "复制"],
  copied: ["Copied", "已复制"],
  selected: ["Selected", "已选中"],
} as const;
