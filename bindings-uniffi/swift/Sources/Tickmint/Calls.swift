import Foundation
internal import TickmintCore

/// How far a call has come. Foundation has a `Progress` too.
typealias Stage = TickmintCore.Progress

extension Stage {
  var drawnRuns: [Int64] { if case .runs(let runs) = self { runs } else { [] } }
  var drawnColumn: [Int64] { if case .column(let ids) = self { readColumn(ids) } else { [] } }
  var drawnText: String { if case .text(let text) = self { text } else { "" } }
}

/// Makes one generator's calls. Clocks and worker callbacks are called from here, between steps.
final class Calls: Sendable {
  let engine: Engine
  private let host: Host
  private let rawHost: RawHost
  private let clock: UnixClock?
  private let askWorker: (@Sendable () throws -> Int64)?

  /// What came of a callback. What it threw stays here, to become the cause of the error.
  private typealias Outcome = (answer: Answer, thrown: (any Error)?)

  init(_ kind: RawKind, _ options: Options) throws {
    host = Host(reserve: options.reserve, history: options.history)
    let rawHost = RawHost(callbacks: host)
    let test = FakeTime.current
    (self.rawHost, askWorker) = (rawHost, options.askWorker)
    clock = kind == .segments ? nil : options.clock ?? test?.clock
    engine = try rust {
      try Engine(kind: kind, settings: options.settings, host: rawHost, testStore: test?.store)
    }
  }

  /// One ID or stamp, above `remote` unless that is negative.
  func one(above remote: Int64 = -1) throws -> Int64 {
    var want: Want { remote < 0 ? .value : .update(remote: remote) }
    guard let clock else {
      let value = engine.promptly(remote: remote)
      return try value >= 0 ? value : draw(want).drawnRuns[0]
    }
    let readings = engine.readings()
    let (answer, thrown) = ask(clock)
    if case .given(let unixMs) = answer {
      let value = engine.promptlyAt(remote: remote, unixMs: unixMs, readings: readings)
      if value >= 0 { return value }
    }
    let early = EarlyReading(answer: answer, readingsBefore: readings)
    return try finish(step(thrown) { try engine.begin(want: want, early: early) }).drawnRuns[0]
  }

  /// Blocks the thread while the call waits.
  func draw(_ want: Want) throws -> Stage {
    try finish(step { try engine.begin(want: want, early: nil) })
  }

  private func finish(_ first: Stage) throws -> Stage {
    var stage = first
    while case .paused(let need, let call) = stage {
      if need == .waiting { call.block() }
      stage = try resume(call, need)
    }
    return stage
  }

  /// Suspends the task while the call waits. A pause lasts 50 ms at most, and so does the time
  /// until a cancellation is noticed.
  func drawAsync(_ want: Want) async throws -> Stage {
    var stage = try step { try engine.begin(want: want, early: nil) }
    while case .paused(let need, let call) = stage {
      if need == .waiting {
        try Task.checkCancellation()
        try await host.sleep { ticket in try rust { try call.wake(host: rawHost, ticket: ticket) } }
        try Task.checkCancellation()
      }
      stage = try resume(call, need)
    }
    return stage
  }

  private func resume(_ call: Paused, _ need: Need) throws -> Stage {
    let outcome = (need == .clock ? clock : need == .worker ? askWorker : nil).map(ask)
    return try step(outcome?.thrown) { try call.resume(answer: outcome?.answer) }
  }

  private func step(_ thrown: (any Error)? = nil, _ step: () throws -> Stage) throws
    -> Stage
  {
    try rust(step, cause: { $0 == 0 ? thrown : host.cause($0) })
  }

  /// The reading of the generator's own clock, if it has one.
  func reading() -> Answer? {
    clock.map { ask($0).answer }
  }

  private func ask(_ callback: @Sendable () throws -> Int64) -> Outcome {
    do {
      let value = try Reentry.unlessInside(self, callback)
      return (value.map(Answer.given) ?? .reentered, nil)
    } catch {
      return (.threw(text: "\(error)"), error)
    }
  }
}
