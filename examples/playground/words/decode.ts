export const DECODE = {
  decodeTitle: ["Decode an ID", "解析 ID"],
  idLabel: ["Snowflake ID, UUID, public ID or HLC stamp", "雪花 ID、UUID、公开 ID 或 HLC 时间戳"],
  sampleSnowflake: ["Snowflake", "雪花 ID"],
  sampleUuid: ["UUIDv7", "UUIDv7"],
  samplePublic: ["Public ID", "公开 ID"],
  presetLabel: ["Layout of the system that issued it", "发号系统使用的位布局"],
  issuedAt: ["Issued at %1", "生成于 %1"],
  inFuture: [
    "Unlikely: this reads as %1, which is in the future.",
    "不太可能：解析结果是 %1，这个时间还没到。",
  ],
  tooOld: [
    "Unlikely: this reads as %1, before such IDs were in use.",
    "不太可能：解析结果是 %1，那时还没有这类 ID。",
  ],
  atEpoch: [
    "Unlikely: this reads as %1, the layout’s first day. It may be a plain counter.",
    "不太可能：解析结果是 %1，正是该布局的第一天。它可能只是普通的自增数字。",
  ],
  fits: [
    "An ID does not say which layout it has. These give it a likely date:",
    "ID 本身不记录位布局。按以下布局解析，日期是合理的：",
  ],
  noFits: ["No well-known layout gives it a likely date.", "按任何常见布局解析，日期都不合理。"],
  tooWide: [
    "IDs of the layout %1 have %2 bits at most, and this has %3.",
    "%1 布局的 ID 最多 %2 位，这个数有 %3 位。",
  ],
  bits: ["%1, %2 bits", "%1，%2 位"],
  unixMs: ["Unix milliseconds", "Unix 毫秒"],
  version: ["kind", "类型"],
  asUlid: ["written as a ULID", "写成 ULID"],
  notVersion7: [
    "This UUID is not of version 7, so it does not start with a time.",
    "这个 UUID 不是第 7 版，开头不是时间。",
  ],
  isPublic: [
    "This public ID has the prefix “%1” and no typo. It holds the ID %2.",
    "这个公开 ID 的前缀是“%1”，没有输错，其中的 ID 是 %2。",
  ],
  isTypeId: [
    "This is a TypeID: a UUID with the prefix “%1”.",
    "这是 TypeID，即带前缀“%1”的 UUID。",
  ],
  isScrambled: [
    "This public ID has the prefix “%1” and no typo. It is scrambled, so only a server with its key can read the ID.",
    "这个公开 ID 的前缀是“%1”，没有输错。它经过混淆，只有持有密钥的服务器才能读出其中的 ID。",
  ],
  isStamp: [
    "This is a stamp of a hybrid logical clock (HLC).",
    "这是混合逻辑时钟（HLC）的时间戳。",
  ],
  alsoStamp: [
    "This number may also be an HLC stamp, issued at %1.",
    "这个数也可能是 HLC 时间戳，生成于 %1。",
  ],
  counter: ["counter", "计数器"],
  node: ["node", "节点"],
  stampShape: [
    "This starts like an HLC stamp, but a stamp has the form 2023-10-15T14:00:00.000Z-002A-node.",
    "开头像 HLC 时间戳，但时间戳的格式应为 2023-10-15T14:00:00.000Z-002A-node。",
  ],
  stampDate: [
    "This looks like an HLC stamp, but no stamp can hold its date and time.",
    "这像是 HLC 时间戳，但其中的日期或时间无效。",
  ],
  isOrder: [
    "This looks like an order number: it fits the template under “Check an order number”. Enter it there.",
    "这像是订单号，它符合“校验订单号”中的模板。请在那里输入。",
  ],
  alsoOrder: [
    "This may also be an order number: it fits the template under “Check an order number”.",
    "这也可能是订单号，它符合“校验订单号”中的模板。",
  ],
  likeOrder: [
    "This looks like an order number. Enter it with its template under “Check an order number”.",
    "这像是订单号。请在“校验订单号”中输入它和它的模板。",
  ],
  decimalCharacter: ["Character %1, %2, should be a digit.", "第 %1 个字符%2应为数字。"],
  uuidCharacter: [
    "Character %1, %2, cannot stand there in a UUID or ULID.",
    "第 %1 个字符%2不能出现在 UUID 或 ULID 的这个位置。",
  ],
  publicCharacter: [
    "Character %1, %2, cannot stand there in a public ID.",
    "第 %1 个字符%2不能出现在公开 ID 的这个位置。",
  ],
  typeIdCharacter: [
    "Character %1, %2, cannot stand there in a TypeID, which has only small letters and digits.",
    "第 %1 个字符%2不能出现在 TypeID 的这个位置；TypeID 只用小写字母和数字。",
  ],
  uuidLength: ["A UUID has %1 digits, and this has %2.", "UUID 应有 %1 位，这里有 %2 位。"],
  publicLength: [
    "%1 characters should follow the prefix, and this has %2.",
    "前缀之后应有 %1 个字符，这里有 %2 个。",
  ],
  publicTypo: [
    "The check character does not match. Look for a wrong character, or two that are swapped.",
    "校验字符不符，可能有字符写错或颠倒。",
  ],
  idLong: [
    "This text is over %1 characters long. Enter one ID.",
    "内容超过了 %1 个字符，请只输入一个 ID。",
  ],
  idRounded: [
    "A spreadsheet has probably rounded this ID. Copy it again from the original.",
    "末尾几位已丢失，多半是被电子表格舍入了。请从原处重新复制。",
  ],
  over64: [
    "This number does not fit in 64 bits, so it is no Snowflake ID.",
    "这个数超出了 64 位，不是雪花 ID。",
  ],
  notAnId: [
    "This is not one Snowflake ID, UUID, public ID or HLC stamp.",
    "这不是单个的雪花 ID、UUID、公开 ID 或 HLC 时间戳。",
  ],
} as const;
