// Generated from the core's declarations by `make generate`. Do not edit.

/// What an error or a finding is about. Each has only the figures that apply to it.
public protocol Facts {
  /// The option, argument or field at fault.
  var field: String? { get }
  /// All its figures, under their names in snake_case.
  var figures: [String: Int64] { get }
}

extension Facts {
  /// The faulty character of parsed text, counted in code points from 0.
  public var position: Int? { figures["position"].map(Int.init) }
  /// How many letters and digits the text should have.
  public var expectedLength: Int64? { figures["expected_length"] }
  /// How many letters and digits the text has.
  public var foundLength: Int64? { figures["found_length"] }
  /// The longest text that is accepted.
  public var maxLength: Int64? { figures["max_length"] }
  /// The number that was refused.
  public var found: Int64? { figures["found"] }
  /// The lowest number that is accepted.
  public var min: Int64? { figures["min"] }
  /// The highest number that is accepted.
  public var max: Int64? { figures["max"] }
  /// How many values are left.
  public var left: Int64? { figures["left"] }
  /// The worker number concerned.
  public var worker: Int64? { figures["worker"] }
  /// How far the clock is behind, or a stamp is ahead, in milliseconds.
  public var offsetMs: Int64? { figures["offset_ms"] }
  /// How long the call was allowed to wait, in milliseconds.
  public var timeoutMs: Int64? { figures["timeout_ms"] }
  /// The Unix time of the seam, or of the end of the layout, in milliseconds.
  public var unixMs: Int64? { figures["unix_ms"] }
  /// The earliest Unix time at which the same call may succeed, by the generator's clock.
  public var retryAtMs: Int64? { figures["retry_at_ms"] }
  /// The faulty item of a list, counted from 0.
  public var index: Int64? { figures["index"] }
}
