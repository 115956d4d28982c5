import Foundation
internal import TickmintCore

#if canImport(os)
  import os
#endif

/// Rare events go to the unified log, or where there is none to the standard error.
final class Log: Sink {
  static let installed: Void = setSink(sink: Log())

  func emit(isWarning: Bool, message: String) {
    #if canImport(os)
      Logger(subsystem: "dev.tickmint", category: "generator")
        .log(level: isWarning ? .error : .info, "\(message, privacy: .public)")
    #else
      try? FileHandle.standardError.write(contentsOf: Data("tickmint: \(message)\n".utf8))
    #endif
  }
}
