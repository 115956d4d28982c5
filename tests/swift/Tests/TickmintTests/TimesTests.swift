import Foundation
import Tickmint
import XCTest

/// Times other than the present: backfills, and a test's clock.
final class TimesTests: XCTestCase {
  /// 2023-10-15T06:00:00.1239Z.
  let then = Date(timeIntervalSince1970: 1_697_349_600.1239)
  let fields: [String: Int64] = ["business": 1, "region": 0]

  func testTwoBackfillsOfOneColumnHaveItsTimesAndShareNoId() async throws {
    let times: [Int64] = (0..<50_000).map { 1_697_349_600_000 + $0 * 7919 % 10_007 * 1000 }
    let store = Store.host(Store.memory())
    let (ids, twin) = (try Snowflake(store: store), try Snowflake(store: store))
    let columns = [try ids.backfill().idsAt(times), try await twin.backfill().idsAtAsync(times)]
    for column in columns { XCTAssertEqual(try ids.layout.unixMsArray(column), times) }
    XCTAssertEqual(Set(columns.joined()).count, 100_000)
  }

  func testEveryFormOfATimeIsRoundedDownOrRefused() async throws {
    let ids = try Snowflake(store: "memory:")
    let past = ids.backfill()
    let drawn = [
      try past.idAt(then), try past.idAt(1_697_349_600_123), try past.idsAt([then])[0],
      try await past.idAtAsync(then),
    ]
    XCTAssertEqual(Set(drawn).count, 4)
    XCTAssertEqual(Set(try ids.layout.unixMsArray(drawn)), [1_697_349_600_123])
    XCTAssertEqual(try past.idsAt([Date]()), [])
    for time in [Date.distantPast, .distantFuture, Date(timeIntervalSince1970: .nan)] {
      fails("time_out_of_range") { try past.idAt(time) }
    }
    fails("invalid_config") { try Snowflake(worker: 900).backfill().idAt(then) }
  }

  func testOldOrdersGetNumbersOfTheirOwnHourInTheGeneratorsZone() async throws {
    let orders = try OrderNumbers(store: "memory:", zone: "Asia/Shanghai")
    var numbers = try orders.nextNumbersAt([then + 3600, then], fields)
    numbers += try await orders.nextNumbersAtAsync([then - 86_400], fields)
    numbers += [
      try orders.nextNumberAt(then, fields), try await orders.nextNumberAtAsync(then, fields),
    ]
    XCTAssertEqual(
      numbers.map { $0.prefix(8) }, ["23101515", "23101514", "23101414", "23101514", "23101514"])
    XCTAssertEqual(Set(numbers).count, 5)
  }

  func testComposePrintsTheDateOfItsZone() throws {
    let (format, zone) = (
      try OrderFormat("A{YYMMDDHH}{serial:2}"), TimeZone(identifier: "America/New_York")!
    )
    XCTAssertEqual(try format.compose(then, in: zone, serial: 7), "A2310150207")
    for seconds in [Double.nan, .infinity, -.infinity, 0] {
      let when = Date(timeIntervalSince1970: seconds)
      fails("invalid_argument") { try format.compose(when, in: zone, serial: 7) }
    }
  }

  func testGeneratorsFollowATestsClockThroughAnyJumpAndTouchNoRealStore() throws {
    let (now, path) = (Cell(then), NSTemporaryDirectory() + UUID().uuidString)
    followTime { now.value }
    defer { stopFollowingTime() }
    let (ids, orders) = (try Snowflake(store: "\(path)"), try OrderNumbers(store: "\(path)"))
    let segments = try Segments(store: "\(path)")
    var all = Set<Int64>()
    for (days, hour) in [(0, "23101506"), (366, "24101506"), (-1, "23101406"), (0, "23101506")] {
      now.value = then + Double(days) * 86_400
      let (id, unixMs) = (try ids.nextId(), 1_697_349_600_123 + Int64(days) * 86_400_000)
      XCTAssertEqual(try ids.layout.decode(id).unixMs, unixMs)
      XCTAssertEqual(try Stamp(Hlc(store: "\(path)").now()).unixMs, unixMs)
      XCTAssertTrue(try orders.nextNumber(fields).hasPrefix(hour))
      all.formUnion([id, try segments.nextId()])
    }
    XCTAssertEqual(all.count, 8)
    XCTAssertFalse(FileManager.default.fileExists(atPath: path))

    stopFollowingTime()
    XCTAssertEqual(try Stamp(Hlc().now()).date.timeIntervalSinceNow, 0, accuracy: 600)
  }
}
