import Foundation
internal import TickmintCore

/// Makes the generators that are made from now on follow `clock`, unless they are given one, and
/// share a new store in memory in place of the one they are given. It is for tests. The clock may
/// stand still or jump in either direction.
///
/// A Snowflake's `worker` is ignored, since it moves to another number when time jumps back.
public func followTime(_ clock: @escaping @Sendable () -> Date) {
  FakeTime.current = FakeTime(clock: { clock().unixMs() }, store: Marks())
}

/// Makes the generators that are made from now on use their own options again.
public func stopFollowingTime() {
  FakeTime.current = nil
}

/// What `followTime` has set.
struct FakeTime {
  let clock: UnixClock
  let store: Marks

  private static let lock = NSLock()
  private nonisolated(unsafe) static var guarded: FakeTime?

  static var current: FakeTime? {
    get { lock.withLock { guarded } }
    set { lock.withLock { guarded = newValue } }
  }
}
