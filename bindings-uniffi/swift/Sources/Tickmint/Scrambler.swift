internal import TickmintCore

/// Turns IDs into others that show neither order nor volume, and back. It is no access control.
public struct Scrambler: Sendable {
  private let raw: RawScrambler

  /// `key` is 64 hexadecimal digits. IDs and results lie below 2^`bits`, which is 20 to 63.
  public init(key: String, bits: Int32? = nil) throws {
    raw = try rust { try RawScrambler(key: key, bits: bits) }
  }

  /// What to show in place of `id`.
  public func encode(_ id: Int64) throws -> Int64 {
    try rust { try raw.apply(id: id, forward: true) }
  }

  /// The ID that `encode` turned into `shown`.
  public func decode(_ shown: Int64) throws -> Int64 {
    try rust { try raw.apply(id: shown, forward: false) }
  }
}
