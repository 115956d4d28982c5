import Foundation
internal import TickmintCore

/// A hybrid logical clock. Its stamps are `unixMs << 16 | counter`, and `Stamp` takes them apart.
public final class Hlc: Generator, @unchecked Sendable {
  init(_ options: Options) throws {
    super.init(try Calls(.hlc, options))
  }

  /// A stamp above all that this clock has issued or seen.
  public func now() throws -> Int64 {
    try calls.one()
  }

  /// The same as text, with this clock's node. Such texts sort as their stamps do.
  public func nowText() throws -> String {
    try calls.draw(.stampText).drawnText
  }

  /// A stamp above `remote` too, which is an integer or a text. Throws `drift_exceeded` if that is
  /// too far ahead.
  @discardableResult
  public func update(_ remote: some LosslessStringConvertible) throws -> Int64 {
    if let stamp = remote as? Int64, stamp >= 0 { return try calls.one(above: stamp) }
    return try calls.draw(.updateText(remote: remote.description)).drawnRuns[0]
  }

  /// A stamp above all of `remotes`. If one of them is refused, none is taken in. The error for one
  /// that is no stamp has its `index`.
  @discardableResult
  public func updateMany(_ remotes: [some LosslessStringConvertible]) throws -> Int64 {
    try calls.draw(want(above: remotes)).drawnRuns[0]
  }

  public func nowAsync() async throws -> Int64 {
    try await calls.drawAsync(.value).drawnRuns[0]
  }

  public func nowTextAsync() async throws -> String {
    try await calls.drawAsync(.stampText).drawnText
  }

  @discardableResult
  public func updateAsync(_ remote: some LosslessStringConvertible) async throws -> Int64 {
    try await calls.drawAsync(.updateText(remote: remote.description)).drawnRuns[0]
  }

  @discardableResult
  public func updateManyAsync(_ remotes: [some LosslessStringConvertible]) async throws -> Int64 {
    try await calls.drawAsync(want(above: remotes)).drawnRuns[0]
  }

  private func want<Remote: LosslessStringConvertible>(above remotes: [Remote]) -> Want {
    if let stamps = remotes as? [Int64] { return .updateMany(remotes: writeColumn(stamps)) }
    return .updateTexts(remotes: remotes.map(\.description))
  }
}

/// The parts of an HLC stamp.
public struct Stamp: Sendable, Hashable, CustomStringConvertible {
  public let value: Int64
  public let unixMs: Int64
  public let counter: Int
  /// The node that issued it, which only the text form holds.
  public let node: String?
  /// The text form.
  public let description: String

  public var date: Date { Date(unixMs: unixMs) }

  /// From an integer or a text.
  public init(_ stamp: some LosslessStringConvertible) throws {
    let raw = try rust { try readStamp(text: stamp.description) }
    (value, unixMs, counter) = (raw.value, raw.unixMs, Int(raw.counter))
    (node, description) = (raw.node, raw.text)
  }
}
