import Foundation
import Tickmint
import XCTest

/// How UUIDs, public IDs and batches of stamps cross.
final class OtherIdsTests: XCTestCase {
  func testUuidsRiseInEveryTaskAndForm() async throws {
    let lists = try await withThrowingTaskGroup(of: [String].self) { group in
      for _ in 0..<8 {
        group.addTask {
          var texts: [String] = []
          for _ in 0..<1000 {
            let uuids = try [uuid7(), uuid7()] + uuid7Array(3)
            texts += uuids.map { $0.uuidString.lowercased() }
            texts += [try uuid7String(), try uuid7String(after: uuids[0])]
            await Task.yield()
          }
          return texts
        }
      }
      return try await group.reduce(into: [[String]]()) { $0.append($1) }
    }
    for texts in lists { XCTAssertTrue(zip(texts, texts.dropFirst()).allSatisfy { $0 < $1 }) }
    XCTAssertEqual(Set(lists.joined()).count, 56_000)
    XCTAssertEqual(try uuid7Time(lists[0][0]).timeIntervalSinceNow, 0, accuracy: 600)
  }

  func testAllLaterUuidsSortAfterAReceivedOne() throws {
    let remote = try uuid7Range(Date() + 5..<Date() + 6).start
    XCTAssertGreaterThan(try uuid7(after: remote).uuidString, remote.uuidString)
    XCTAssertGreaterThan(try uuid7().uuidString, remote.uuidString)
  }

  func testBadArgumentsGetACodeAndShowNoKey() async throws {
    XCTAssertEqual(try uuid7Array(0), [])
    for count in [-1, Int.max] { fails("invalid_argument") { try uuid7Array(count) } }
    let key = String(repeating: "5f", count: 32)
    XCTAssertEqual(
      fails("invalid_config") { try PublicId("ord", key: key, oldKeys: [""]) }?.field, "oldKeys")
    XCTAssertEqual(try PublicId("ord", key: key).description, "PublicId(\"ord\", scrambled)")
    fails("invalid_argument") { try PublicId("ord", key: key).encode(uuid7()) }
    let hlc = try Hlc()
    XCTAssertEqual(fails("invalid_argument") { try hlc.updateMany([1, 2, -3]) }?.index, 2)
    let ahead = try hlc.now() + 1_000_000
    let stamp = try await hlc.updateManyAsync([0, ahead])
    XCTAssertGreaterThan(stamp, ahead)
  }
}
