export const FAILOVER = {
  failoverTitle: ["Fail the store over", "让存储主从切换"],
  failoverHint: [
    "Two servers count IDs up in one database, whose replica lags. A failover loses the latest writes, so a plain counter goes back. Tickmint’s segment IDs notice the change of database and skip ahead.",
    "两台服务器在同一个数据库里递增取号，而从库有延迟。主从切换会丢掉最近的写入，普通计数器因此倒退；Tickmint 的号段 ID 会发现数据库变了，并向前跳过一段。",
  ],
  failOver: ["Fail over to the replica", "切换到从库"],
  beforeFailover: ["The store has not failed yet.", "存储还没有发生过切换。"],
  afterFailover: [
    "Tickmint has repeated %1 IDs, and the plain counter %2.",
    "Tickmint 重复了 %1 个 ID，普通计数器重复了 %2 个。",
  ],
  failedOver: [
    "Failover: the store forgets the four rows above. Server B restarts, and A first uses up the IDs that it holds.",
    "主从切换：存储丢失了上面四行的写入，服务器 B 重启，A 先用完手里的 ID。",
  ],
  server: ["Server", "服务器"],
  plainCounter: ["Plain counter", "普通计数器"],
  repeated: ["again", "重复"],
  failovers: ["failovers", "切换次数"],
  issuedEach: ["IDs issued by each", "各自发出的 ID"],
  tickmintRepeats: ["repeats by Tickmint", "Tickmint 重复"],
  plainRepeats: ["repeats by the counter", "普通计数器重复"],
} as const;
