import Foundation
internal import TickmintCore

/// Snowflake IDs that are dated in the past, and meet neither live ones nor those of another
/// backfill. Times may come in any order, and there is nothing to close.
///
/// Calls throw `invalid_config` if the generator has no store, and `time_out_of_range` for a time
/// before the layout's epoch or in the future. They wait for as long as the store keeps answering.
public struct Backfill: Sendable {
  let calls: Calls

  /// An ID that is dated at `time`.
  public func idAt(_ time: some PastTime) throws -> Int64 {
    try calls.draw(.valueAt(unixMs: time.tickmintUnixMs)).drawnRuns[0]
  }

  /// An ID for each time, in the order given. The limit is 10 million.
  public func idsAt(_ times: [some PastTime]) throws -> [Int64] {
    try calls.draw(.valuesAt(times: column(of: times))).drawnColumn
  }

  public func idAtAsync(_ time: some PastTime) async throws -> Int64 {
    try await calls.drawAsync(.valueAt(unixMs: time.tickmintUnixMs)).drawnRuns[0]
  }

  public func idsAtAsync(_ times: [some PastTime]) async throws -> [Int64] {
    try await calls.drawAsync(.valuesAt(times: column(of: times))).drawnColumn
  }
}

/// The time of an old row: a `Date`, or Unix milliseconds as an `Int64` or an `Int`.
public protocol PastTime: Sendable {
  var tickmintUnixMs: Int64 { get }
}

extension Date: PastTime {
  public var tickmintUnixMs: Int64 { unixMs() }
}

extension Int64: PastTime {
  public var tickmintUnixMs: Int64 { self }
}

extension Int: PastTime {
  public var tickmintUnixMs: Int64 { Int64(self) }
}

func column(of times: [some PastTime]) -> Data {
  writeColumn(times.map { $0.tickmintUnixMs })
}
