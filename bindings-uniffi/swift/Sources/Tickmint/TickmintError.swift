import Foundation
internal import TickmintCore

/// Any failure of Tickmint's.
public struct TickmintError: Error, LocalizedError, CustomStringConvertible, Facts {
  /// The kind of failure, which is the same in every language, such as `clock_moved_back`.
  public let code: String
  /// What happened, and what to do.
  public let message: String
  /// Whether the same call may succeed later with nothing changed.
  public let retryable: Bool
  public let field: String?
  public let figures: [String: Int64]
  /// What a callback threw.
  public let cause: (any Error)?

  public var description: String { "\(code): \(message)" }
  public var errorDescription: String? { message }
}

/// Calls into the native library. `cause` finds what a callback threw, by the ticket in the error.
func rust<T>(_ call: () throws -> T, cause: (Int64) -> (any Error)? = { _ in nil }) throws -> T {
  do {
    return try call()
  } catch RawError.Failed(let code, let text, let retryable, let facts, let ticket) {
    throw TickmintError(
      code: code, message: text, retryable: retryable, field: facts.field,
      figures: dictionary(facts.figures), cause: cause(ticket))
  } catch {
    throw TickmintError(
      code: "internal", message: "Tickmint has panicked; please report it: \(error)",
      retryable: false, field: nil, figures: [:], cause: nil)
  }
}
