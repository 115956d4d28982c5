// Two replicas edit a note offline, and merge by HLC: the later edit of each field wins.
import Foundation
import Tickmint

struct Replica {
  let clock: Hlc
  var fields: [String: (value: String, stamp: String)] = [:]

  mutating func edit(_ field: String, _ value: String) throws {
    fields[field] = (value, try clock.nowText())
  }

  mutating func merge(_ other: Replica) throws {
    for (field, edit) in other.fields {
      try clock.update(edit.stamp)
      if edit.stamp > fields[field]?.stamp ?? "" { fields[field] = edit }
    }
  }

  var note: [String: String] { fields.mapValues(\.value) }
}

// The phone's clock is half a minute slow.
let slow: UnixClock = { Int64(Date().timeIntervalSince1970 * 1000) - 30_000 }
var phone = Replica(clock: try Hlc(node: "phone", clock: slow))
var laptop = Replica(clock: try Hlc(node: "laptop"))

try laptop.edit("title", "Shopping")
try phone.merge(laptop)
try phone.edit("title", "Groceries")  // It has seen the laptop's edit, and so comes after it.
try laptop.edit("body", "Milk")

try laptop.merge(phone)
try phone.merge(laptop)
precondition(phone.note == laptop.note && phone.note == ["title": "Groceries", "body": "Milk"])
print(phone.fields)
