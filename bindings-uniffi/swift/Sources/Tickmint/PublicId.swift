import Foundation
internal import TickmintCore

/// Writes IDs as `ord_…`, with a check character, and reads them back.
public struct PublicId: Sendable, CustomStringConvertible {
  private let raw: RawPublicId
  /// The prefix, without the underscore after it.
  public let prefix: String

  /// Public IDs that are not scrambled. The prefix is up to 63 of `a-z` and `_`.
  public init(_ prefix: String) throws {
    raw = try rust { try RawPublicId(prefix: prefix, key: nil, oldKeys: []) }
    self.prefix = prefix
  }

  /// Scrambles with `key`, and still reads what was made with `oldKeys`. A key is 64 hexadecimal
  /// digits. The old key `none` admits IDs that were not scrambled.
  public init(_ prefix: String, key: String, oldKeys: [String] = []) throws {
    raw = try rust { try RawPublicId(prefix: prefix, key: key, oldKeys: oldKeys) }
    self.prefix = prefix
  }

  /// What stands before the last underscore of a public ID or TypeID.
  public static func prefixOf(_ text: String) -> String {
    readPrefix(text: text)
  }

  /// The text to show for `id`, which must not be negative.
  public func encode(_ id: Int64) throws -> String {
    try rust { try raw.encode(id: id) }
  }

  /// The TypeID of a UUID. That is never scrambled, so with a key this throws.
  public func encode(_ uuid: UUID) throws -> String {
    let (high, low) = uuid.halves
    return try rust { try raw.encodeUuid(high: high, low: low) }
  }

  /// Reads an ID as people type and paste it, or throws the cause and position. The code is
  /// `bad_field` if it was made with a key that this does not have.
  public func decode(_ text: String) throws -> Int64 {
    try rust { try raw.decode(text: text) }
  }

  /// The UUID of a TypeID. Its specification allows small letters only, and nothing around them.
  public func decodeUuid(_ text: String) throws -> UUID {
    UUID(try rust { try raw.decodeUuid(text: text) })
  }

  /// The text as it was issued, or throws if it has a typo. This needs no key.
  public func check(_ text: String) throws -> String {
    try rust { try raw.check(text: text) }
  }

  /// Whether `check` would succeed.
  public func isValid(_ text: String) -> Bool {
    raw.accepts(text: text)
  }

  /// It shows no key.
  public var description: String { raw.summary() }
}
