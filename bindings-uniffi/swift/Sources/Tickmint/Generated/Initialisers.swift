// Generated from the core's declarations by `make generate`. Do not edit.

extension Snowflake {
  /// Checks the options, and connects to nothing.
  ///
  /// - Parameters:
  ///   - store: Where reservations are kept: the path of a SQLite file, a server's URL,
  ///     `memory:`, or a store of your own.
  ///   - name: Keeps this generator apart from others on the store. Give each ID column a name of
  ///     its own. The default is `default`.
  ///   - worker: The worker number, a half-open range of numbers to claim from the store, or a
  ///     function that returns the number. It counts across all of the layout's worker fields. With
  ///     no store, you vouch that no other machine has the number.
  ///   - exclusive: Vouches that no other process has the worker number.
  ///   - layout: Which bits of an ID hold what. It is fixed for a name on its first use. The
  ///     default is the preset `default`.
  ///   - fields: The values of the layout's constant fields.
  ///   - lanes: How many worker numbers to hold at once, for that many times the sustained rate.
  ///     More than one needs a store. The default is 1.
  ///   - above: Refuses to issue at or below this ID.
  ///   - maxLeadMs: How far ahead of the clock IDs may be dated when ticks fill up, before calls
  ///     wait. The default is one second, or none with `exclusive`.
  ///   - holdMs: If the clock goes back by this much or less, IDs go on from its highest reading.
  ///     The default is 1,000 ms.
  ///   - waitMs: If the clock goes back further than the hold and by this much at most, a call
  ///     waits until the clock has caught up. The default is 0 ms.
  ///   - spareMs: If the clock goes back further than the wait and by this much at most, the
  ///     generator claims another worker number, and its next IDs are lower than its last. It needs
  ///     a store. The default is 0 ms.
  ///   - reserveAheadMs: How far ahead a generator in use reserves. It rides out a store outage
  ///     of two thirds of this. The default is a minute, or two seconds if there are fewer than 256
  ///     worker numbers to claim. With 0, it lets its number go between calls.
  ///   - oneMachine: Vouches that all generators of the store run on this machine. A file store
  ///     needs it on a platform that replicates containers, such as Kubernetes. So does a browser's
  ///     store, for a Snowflake with no `worker`.
  ///   - timeoutMs: The longest that one call may wait. The default is 5,000 ms.
  ///   - label: What `tickmint inspect --store` shows as the holder of this generator's worker
  ///     numbers: up to 64 of `A-Z a-z 0-9 . _ - @`. The default is the program and the host, as in
  ///     `shop.py@web-1`.
  ///   - clock: A function that returns Unix milliseconds, in place of the system's clock. It is
  ///     called on every call.
  public convenience init(
    store: Store? = nil,
    name: String? = nil,
    worker: Worker? = nil,
    exclusive: Bool = false,
    layout: Layout? = nil,
    fields: [String: Int64] = [:],
    lanes: Int64? = nil,
    above: Int64? = nil,
    maxLeadMs: Int64? = nil,
    holdMs: Int64? = nil,
    waitMs: Int64? = nil,
    spareMs: Int64? = nil,
    reserveAheadMs: Int64? = nil,
    oneMachine: Bool? = nil,
    timeoutMs: Int64? = nil,
    label: String? = nil,
    clock: UnixClock? = nil
  ) throws {
    var options = Options()
    options.set("store", store)
    options.set("name", text: name)
    options.set("worker", worker)
    options.set("exclusive", exclusive)
    options.set("layout", text: layout)
    options.set("fields", fields)
    options.set("lanes", lanes)
    options.set("above", above)
    options.set("max_lead_ms", maxLeadMs)
    options.set("hold_ms", holdMs)
    options.set("wait_ms", waitMs)
    options.set("spare_ms", spareMs)
    options.set("reserve_ahead_ms", reserveAheadMs)
    options.set("one_machine", oneMachine)
    options.set("timeout_ms", timeoutMs)
    options.set("label", text: label)
    options.set("clock", clock)
    try self.init(options)
  }
}

extension Segments {
  /// Checks the options, and connects to nothing.
  ///
  /// - Parameters:
  ///   - store: Where reservations are kept: the path of a SQLite file, a server's URL,
  ///     `memory:`, or a store of your own.
  ///   - name: Keeps this generator apart from others on the store. Give each ID column a name of
  ///     its own. The default is `default`.
  ///   - start: The lowest ID. Raising it later skips ahead. The default is 1.
  ///   - end: IDs stay below this. Give 2^31 for a 32-bit column. The default is 2^63-1.
  ///   - step: The smallest block of IDs to reserve. The default is 1,000.
  ///   - reserveAheadMs: The longest store outage that a busy generator stocks up for. The
  ///     default is 600,000 ms.
  ///   - fallback: A local SQLite file that keeps a range of IDs for use during an outage. The
  ///     range is discarded if the file is found to be a copy.
  ///   - fallbackSize: How many IDs the fallback file keeps. The default is 100,000.
  ///   - oneMachine: Vouches that all generators of the store run on this machine. A file store
  ///     needs it on a platform that replicates containers, such as Kubernetes. So does a browser's
  ///     store, for a Snowflake with no `worker`.
  ///   - timeoutMs: The longest that one call may wait. The default is 5,000 ms.
  public convenience init(
    store: Store? = nil,
    name: String? = nil,
    start: Int64? = nil,
    end: Int64? = nil,
    step: Int64? = nil,
    reserveAheadMs: Int64? = nil,
    fallback: String? = nil,
    fallbackSize: Int64? = nil,
    oneMachine: Bool? = nil,
    timeoutMs: Int64? = nil
  ) throws {
    var options = Options()
    options.set("store", store)
    options.set("name", text: name)
    options.set("start", start)
    options.set("end", end)
    options.set("step", step)
    options.set("reserve_ahead_ms", reserveAheadMs)
    options.set("fallback", text: fallback)
    options.set("fallback_size", fallbackSize)
    options.set("one_machine", oneMachine)
    options.set("timeout_ms", timeoutMs)
    try self.init(options)
  }
}

extension OrderNumbers {
  /// Checks the options, and connects to nothing.
  ///
  /// - Parameters:
  ///   - store: Where reservations are kept: the path of a SQLite file, a server's URL,
  ///     `memory:`, or a store of your own.
  ///   - name: Keeps this generator apart from others on the store. Give each ID column a name of
  ///     its own. The default is `default`.
  ///   - format: What the numbers look like. The default template is
  ///     `{YYMMDDHH}{business:2}{region:2}{serial:6}{luhn}`.
  ///   - zone: The zone of the printed date, such as `Asia/Shanghai` or `+08:00`. The default is
  ///     UTC.
  ///   - scrambleKey: 64 hexadecimal digits that shuffle the serials, to hide how many there are.
  ///   - oneMachine: Vouches that all generators of the store run on this machine. A file store
  ///     needs it on a platform that replicates containers, such as Kubernetes. So does a browser's
  ///     store, for a Snowflake with no `worker`.
  ///   - timeoutMs: The longest that one call may wait. The default is 5,000 ms.
  ///   - clock: A function that returns Unix milliseconds, in place of the system's clock. It is
  ///     called on every call.
  public convenience init(
    store: Store? = nil,
    name: String? = nil,
    format: OrderFormat? = nil,
    zone: String? = nil,
    scrambleKey: String? = nil,
    oneMachine: Bool? = nil,
    timeoutMs: Int64? = nil,
    clock: UnixClock? = nil
  ) throws {
    var options = Options()
    options.set("store", store)
    options.set("name", text: name)
    options.set("format", text: format)
    options.set("zone", text: zone)
    options.set("scramble_key", text: scrambleKey)
    options.set("one_machine", oneMachine)
    options.set("timeout_ms", timeoutMs)
    options.set("clock", clock)
    try self.init(options)
  }
}

extension Hlc {
  /// Checks the options, and connects to nothing.
  ///
  /// - Parameters:
  ///   - store: Where reservations are kept: the path of a SQLite file, a server's URL,
  ///     `memory:`, or a store of your own.
  ///   - name: Keeps this generator apart from others on the store. Give each ID column a name of
  ///     its own. The default is `default`.
  ///   - reserveAheadMs: How far ahead a clock in use reserves. It rides out a store outage of
  ///     three quarters of this. With a given `node`, its stamps may be this far ahead after a
  ///     restart. It is at most three quarters of `max_drift_ms`. The default is that or 45
  ///     seconds, whichever is less, and 0 for a store on the same device.
  ///   - node: The name in the text form of stamps, and in the store key. Give each clock its
  ///     own. The default is a random one.
  ///   - last: A stamp to go on from.
  ///   - maxDriftMs: How far ahead of the clock a remote stamp may be. One that is further ahead
  ///     fails with `drift_exceeded`, and changes nothing. The default is 60,000 ms.
  ///   - oneMachine: Vouches that all generators of the store run on this machine. A file store
  ///     needs it on a platform that replicates containers, such as Kubernetes. So does a browser's
  ///     store, for a Snowflake with no `worker`.
  ///   - timeoutMs: The longest that one call may wait. The default is 5,000 ms.
  ///   - clock: A function that returns Unix milliseconds, in place of the system's clock. It is
  ///     called on every call.
  public convenience init(
    store: Store? = nil,
    name: String? = nil,
    reserveAheadMs: Int64? = nil,
    node: String? = nil,
    last: Int64? = nil,
    maxDriftMs: Int64? = nil,
    oneMachine: Bool? = nil,
    timeoutMs: Int64? = nil,
    clock: UnixClock? = nil
  ) throws {
    var options = Options()
    options.set("store", store)
    options.set("name", text: name)
    options.set("reserve_ahead_ms", reserveAheadMs)
    options.set("node", text: node)
    options.set("last", last)
    options.set("max_drift_ms", maxDriftMs)
    options.set("one_machine", oneMachine)
    options.set("timeout_ms", timeoutMs)
    options.set("clock", clock)
    try self.init(options)
  }
}
