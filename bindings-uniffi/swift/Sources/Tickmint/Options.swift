import Foundation
internal import TickmintCore

/// Returns Unix milliseconds.
public typealias UnixClock = @Sendable () throws -> Int64

/// A store of your own, called on other threads with a key, a floor, a count and a limit.
///
/// Atomically and durably: with `start = max(mark, floor)`, it sets the key's mark (0 if missing)
/// to `start + count` if `start <= limit - count`. It returns the mark as it was before.
public typealias Reserve = @Sendable (String, Int64, Int64, Int64) throws -> Int64

/// Returns text that changes whenever a store may have lost writes, as in a failover or a restore,
/// and that is the same for all its clients. It is called on other threads, behind each grant.
public typealias History = @Sendable () throws -> String?

/// Where marks are kept. A string is a `location`.
public enum Store: Sendable, ExpressibleByStringInterpolation {
  /// The path of a SQLite file, a server's URL, or `memory:`.
  case location(String)
  /// With no history, only a generator that was running before a loss of writes can notice it.
  case host(Reserve, history: History? = nil)

  public init(stringLiteral location: String) {
    self = .location(location)
  }

  /// Marks that last as long as this closure does, for tests with several generators on one store.
  public static func memory() -> Reserve {
    let marks = Marks()
    return { key, floor, count, limit in
      try rust { try marks.reserve(key: key, floor: floor, count: count, limit: limit) }
    }
  }

  /// The first rule that a store breaks, if any. It leaves a few keys under `check/`, and cannot
  /// tell whether writes are durable, or atomic under a race.
  public static func brokenRule(of reserve: Reserve) throws -> String? {
    try contractProbes(run: UUID().uuidString).first {
      try reserve($0.key, $0.floor, $0.count, $0.limit) != $0.oldMark
    }?.rule
  }
}

/// A Snowflake's worker number. An integer is a `number`.
public enum Worker: Sendable, ExpressibleByIntegerLiteral {
  case number(Int64)
  /// The numbers that may be claimed from the store.
  case among(Range<Int64>)
  /// It is asked at the first call, and again after `dropReserved`.
  case callback(@Sendable () throws -> Int64)

  public init(integerLiteral number: Int64) {
    self = .number(number)
  }
}

/// The options that an initialiser was given. Those that are nil are left out.
struct Options {
  private(set) var settings: [String: Setting] = [:]
  private(set) var clock: UnixClock?
  private(set) var askWorker: (@Sendable () throws -> Int64)?
  private(set) var reserve: Reserve?
  private(set) var history: History?

  mutating func set(_ name: String, _ number: Int64?) {
    settings[name] = number.map(Setting.whole)
  }

  mutating func set(_ name: String, _ flag: Bool?) {
    settings[name] = flag.map(Setting.flag)
  }

  mutating func set(_ name: String, text: (some CustomStringConvertible)?) {
    settings[name] = text.map { .text(value: $0.description) }
  }

  mutating func set(_ name: String, _ fields: [String: Int64]) {
    for (field, value) in fields { set("\(name).\(field)", value) }
  }

  mutating func set(_ name: String, _ clock: UnixClock?) {
    (self.clock, settings[name]) = (clock, clock.map { _ in .callback })
  }

  mutating func set(_ name: String, _ store: Store?) {
    switch store {
    case .location(let text): settings[name] = .text(value: text)
    case .host(let reserve, let history):
      (self.reserve, self.history) = (reserve, history)
      settings[name] = .store(traits: StoreTraits(hasHistory: history != nil, identity: nil))
    case nil: break
    }
  }

  mutating func set(_ name: String, _ worker: Worker?) {
    switch worker {
    case .number(let number): settings[name] = .whole(value: number)
    case .among(let pool): settings[name] = .span(start: pool.lowerBound, end: pool.upperBound)
    case .callback(let ask): (askWorker, settings[name]) = (ask, .callback)
    case nil: break
    }
  }
}
