import Foundation
import Tickmint
import XCTest

/// JSON, with the few types that the cases have.
enum Json: Decodable, Sendable {
  case null
  case flag(Bool)
  case number(Int64)
  case text(String)
  case list([Json])
  case object([String: Json])

  init(from decoder: any Decoder) throws {
    let one = try decoder.singleValueContainer()
    let readers: [() throws -> Json] = [
      { .flag(try one.decode(Bool.self)) }, { .number(try one.decode(Int64.self)) },
      { .text(try one.decode(String.self)) }, { .list(try one.decode([Json].self)) },
      { .object(try one.decode([String: Json].self)) },
    ]
    self = readers.lazy.compactMap { try? $0() }.first ?? .null
  }

  static func read(_ name: String) throws -> Json {
    let root = (0..<5).reduce(URL(fileURLWithPath: #filePath)) { url, _ in
      url.deletingLastPathComponent()
    }
    let data = try Data(contentsOf: root.appendingPathComponent("conformance/\(name).json"))
    return try JSONDecoder().decode(Json.self, from: data)
  }

  subscript(key: String) -> Json? { entries[key] }
  var entries: [String: Json] { if case .object(let all) = self { all } else { [:] } }
  var list: [Json] { if case .list(let all) = self { all } else { [] } }
  var text: String? { if case .text(let text) = self { text } else { nil } }
  var number: Int64? { if case .number(let n) = self { n } else { text.flatMap { Int64($0) } } }
  var numbers: [String: Int64] { entries.compactMapValues(\.number) }
}

final class Cell<T>: @unchecked Sendable {
  private let lock = NSLock()
  private var stored: T

  init(_ value: T) { stored = value }

  var value: T {
    get { lock.withLock { stored } }
    set { lock.withLock { stored = newValue } }
  }
}

@discardableResult
func fails(_ code: String?, line: UInt = #line, _ call: () throws -> Any) -> TickmintError? {
  var caught: TickmintError?
  XCTAssertThrowsError(try call(), line: line) { caught = $0 as? TickmintError }
  XCTAssertEqual(caught?.code, code, line: line)
  return caught
}
