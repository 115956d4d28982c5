internal import TickmintCore

/// What `Snowflake` and `Segments` have in common.
public class IdGenerator: Generator, @unchecked Sendable {
  public func nextId() throws -> Int64 {
    try calls.one()
  }

  /// The next `count` IDs, in rising order. The limit is 10 million.
  public func nextIds(_ count: Int) throws -> [Int64] {
    values(try calls.draw(.values(count: Int64(count))).drawnRuns, count)
  }

  public func nextIdAsync() async throws -> Int64 {
    try await calls.drawAsync(.value).drawnRuns[0]
  }

  public func nextIdsAsync(_ count: Int) async throws -> [Int64] {
    values(try await calls.drawAsync(.values(count: Int64(count))).drawnRuns, count)
  }

  private func values(_ runs: [Int64], _ count: Int) -> [Int64] {
    Array(unsafeUninitializedCapacity: count) { ids, filled in
      for at in stride(from: 0, to: runs.count, by: 3) {
        let (first, length, step) = (runs[at], Int(runs[at + 1]), runs[at + 2])
        for index in 0..<length { ids[filled + index] = first &+ Int64(index) &* step }
        filled += length
      }
    }
  }
}

/// IDs made of time, a worker number and a sequence. They rise strictly, across threads too.
///
/// Give `store` to have a worker number claimed, `worker` if no other machine has that number, or
/// `worker` and `exclusive` if no other process has it.
public final class Snowflake: IdGenerator, @unchecked Sendable {
  /// The layout, for decoding.
  public let layout: Layout

  init(_ options: Options) throws {
    let calls = try Calls(.snowflake, options)
    layout = try Layout(calls.engine.shape())
    super.init(calls)
  }

  /// Starts on IDs for old rows. Their calls need a store.
  public func backfill() -> Backfill {
    Backfill(calls: calls)
  }
}

/// Small IDs, counted up from blocks that the store grants.
public final class Segments: IdGenerator, @unchecked Sendable {
  init(_ options: Options) throws {
    super.init(try Calls(.segments, options))
  }
}
