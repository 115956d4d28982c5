import Foundation
import Tickmint
import XCTest

/// Tasks, callbacks and errors.
final class CrossingTests: XCTestCase {
  struct Boom: Error {}

  func testTasksShareAFileAndNeverRepeat() async throws {
    let path = NSTemporaryDirectory() + UUID().uuidString
    defer { try? FileManager.default.removeItem(atPath: path) }
    let pair = try (0..<2).map { _ in try Snowflake(store: "\(path)") }
    let values = try await withThrowingTaskGroup(of: [Int64].self) { group in
      for ids in pair + pair + pair + pair {
        group.addTask {
          [try await ids.nextIdAsync()] + (try (0..<20_000).map { _ in try ids.nextId() })
        }
      }
      return try await group.reduce([], +)
    }
    XCTAssertEqual(Set(values).count, 160_008)
    for ids in pair { ids.close() }
    fails("closed", pair[0].nextId)
  }

  func with(_ callback: @escaping UnixClock) throws -> [Snowflake] {
    [
      try Snowflake(store: "memory:", clock: callback),
      try Snowflake(store: "memory:", worker: .callback(callback)),
      try Snowflake(store: .host { _, _, _, _ in try callback() }, timeoutMs: 300),
    ]
  }

  func testCallbacksThatThrowReturnNonsenseOrReEnterFail() throws {
    for ids in try with({ throw Boom() }) {
      XCTAssertTrue(fails("callback_failed", ids.nextId)?.cause is Boom)
    }
    for ids in try with({ -1 }) { fails("callback_failed", ids.nextId) }
    let own = Cell<Snowflake?>(nil)
    for ids in try with({ try own.value!.nextId() }) {
      own.value = ids
      fails("callback_failed", ids.nextId)
    }
  }

  func testAWaitingCallCanBeCancelled() async throws {
    let ids = try Segments(store: .host { _, _, _, _ in throw Boom() }, timeoutMs: 600_000)
    let task = Task { try await ids.nextIdAsync() }
    task.cancel()
    guard case .failure(is CancellationError) = await task.result else { return XCTFail() }
    ids.close()
  }

  func testAHostStoreIsCheckedAndCounted() throws {
    let marks = Store.memory()
    XCTAssertNil(try Store.brokenRule(of: marks))
    XCTAssertNotNil(try Store.brokenRule { _, _, _, _ in 0 })
    let ids = try Segments(store: .host(marks))
    XCTAssertEqual(try ids.nextIds(3), [1, 2, 3])
    XCTAssertEqual(ids.metrics()["issued_total"], 3)
    XCTAssertTrue(Generator.metricsText([ids]).contains("name=\"default\"} 3\n"))
  }

  func testARangeOfIdsCoversAPeriod() throws {
    let ids = try Snowflake(store: "memory:", clock: { 1_697_378_400_123 })
    let date = try ids.layout.decode(ids.nextId()).date
    let range = try ids.layout.idRange(date..<date.addingTimeInterval(0.001))
    XCTAssertTrue(try range.contains(ids.nextId()) && range.count == 1 << 22)
    XCTAssertEqual(
      try ids.layout.idRange(.distantPast..<Date(timeIntervalSince1970: .infinity)), 0..<Int64.max)
  }
}
