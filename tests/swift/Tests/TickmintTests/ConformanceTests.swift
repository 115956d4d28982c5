import Foundation
import Tickmint
import XCTest

/// The files of conformance/.
final class ConformanceTests: XCTestCase {
  func testCheckDigits() throws {
    let file = try Json.read("check-digits")
    for way in CheckDigit.allCases {
      let name = way == .luhnShifted ? "luhn-shifted" : "\(way)"
      for row in file["cases"]!.list {
        let (body, digits) = (row["body"]!.text!, row[name]!.text!)
        XCTAssertEqual(try way.checkDigits(body), digits)
        XCTAssertEqual(try? String(way.checkDigit(body)), way == .mod97 ? nil : digits)
        let endings = (0...9).map { "\(digits.dropLast())\($0)" }
        XCTAssertEqual(endings.filter { way.isValid(body + $0) }, [digits])
      }
      XCTAssertFalse(file["never_valid"]!.list.contains { way.isValid($0.text!) })
    }
  }

  func testScrambler() throws {
    for row in try Json.read("scrambler")["cases"]!.list {
      let make = { try Scrambler(key: row["key"]!.text!, bits: Int32(row["bits"]!.number!)) }
      let id = row["id"]!.number!
      guard let shown = row["shown"]?.number else {
        fails(row["code"]!.text) { try make().encode(id) }
        continue
      }
      XCTAssertEqual([try make().encode(id), try make().decode(shown)], [shown, id])
    }
  }

  func testSupportDesk() throws {
    let file = try Json.read("support-desk")
    for row in file["closest"]!.list {
      let find = { try closest(row["input"]!.text!, among: row["among"]!.list.map { $0.text! }) }
      if let code = row["code"] {
        fails(code.text) { try find() as Any }
      } else {
        XCTAssertEqual(try find(), row["text"]?.text)
      }
    }
    for row in file["parsers"]!.list {
      let parser = try OrderParser(row["templates"]!.list.map { try OrderFormat($0.text) })
      let input = row["input"]!.text!
      XCTAssertEqual(parser.isValid(input), row["text"] != nil)
      if let code = row["code"] {
        fails(code.text) { try parser.parse(input) }
      } else {
        let order = try parser.parse(input)
        XCTAssertEqual(
          [order.text, order.format.description], [row["text"]!.text, row["format"]!.text])
      }
    }
  }

  func check(_ format: OrderFormat, _ row: Json) throws {
    let input = row["input"]!.text!
    XCTAssertEqual(format.isValid(input), row["text"] != nil)
    if let code = row["code"] {
      let error = fails(code.text) { try format.parse(input) }
      row["position"].map { XCTAssertEqual(error?.position.map(Int64.init), $0.number) }
      return
    }
    let order = try format.parse(input)
    XCTAssertEqual(order.text, row["text"]!.text)
    row["serial"].map { XCTAssertEqual(order.serial, $0.number) }
    row["fields"].map { XCTAssertEqual(order.fields, $0.numbers) }
    row["period"].map { XCTAssertEqual(order.period, $0.text) }
  }

  func testOrderInputAndFormats() throws {
    for row in try Json.read("order-input")["cases"]!.list { try check(OrderFormat(), row) }
    for row in try Json.read("order-formats")["formats"]!.list {
      let template = row["template"]!.text!
      if let code = row["error"] { fails(code.text) { try OrderFormat(template) } }
      for input in row["inputs"]?.list ?? [] { try check(OrderFormat(template), input) }
    }
  }

  func testLayouts() throws {
    let file = try Json.read("layouts")
    XCTAssertEqual(Set(Layout.presetNames), Set(file["presets"]!.list.map { $0["name"]!.text! }))
    for row in file["presets"]!.list {
      let workers = row["worker_fields"]!.list.map { $0.text! }.joined(separator: ",")
      let times = "epoch_ms=\(row["epoch_ms"]!.number!) tick_ms=\(row["tick_ms"]!.number!)"
      let layout = try Layout("\(row["fields"]!.text!) \(times) workers=\(workers)")
      XCTAssertEqual(try Layout.preset(row["name"]!.text!), layout)
    }
    for row in file["vectors"]!.list {
      let layout = try Layout.preset(row["layout"]!.text!)
      let parts = try layout.decode(row["id"]!.number!)
      XCTAssertEqual(
        [parts.unixMs, parts.sequence], [row["unix_ms"]!.number, row["sequence"]!.number])
      XCTAssertEqual(parts.fields, row["fields"]!.numbers)
      XCTAssertEqual(try layout.unixMsArray([parts.id]), [parts.unixMs])
    }
  }

  func testTextForms() throws {
    let file = try Json.read("text-forms")
    for form in TextForm.allCases {
      for row in file["cases"]!.list {
        let (id, text) = (UInt64(row["id"]!.text!)!, row["\(form)"]!.text!)
        let zeros = Int(file["widths"]!["\(form)"]!.number!) - text.count
        XCTAssertEqual(try form.encodeUnsigned(id), text)
        XCTAssertEqual(
          try form.encodeUnsigned(id, fixedWidth: true), String(repeating: "0", count: zeros) + text
        )
        XCTAssertEqual(try form.decodeUnsigned(text), id)
        XCTAssertEqual(try? form.decode(text), Int64(exactly: id))
        XCTAssertEqual(try? form.encode(Int64(bitPattern: id)), id < 1 << 63 ? text : nil)
      }
      for row in file["input"]!.list where row["form"]!.text == "\(form)" {
        if let id = row["id"] {
          XCTAssertEqual(String(try form.decodeUnsigned(row["input"]!.text!)), id.text)
        } else {
          let error = fails(row["code"]!.text) { try form.decodeUnsigned(row["input"]!.text!) }
          XCTAssertEqual(error?.position.map(Int64.init), row["position"]?.number)
        }
      }
    }
  }

  /// The call gives the row's `key`, or fails with its code if it has no such key.
  func gives(_ row: Json, _ key: String, line: UInt = #line, _ call: () throws -> Any) throws {
    guard let expected = row[key] else {
      let error = fails(row["code"]!.text, line: line, call)
      for figure in ["position", "index"] where row[figure] != nil {
        XCTAssertEqual(error?.figures[figure], row[figure]!.number, line: line)
      }
      return
    }
    let result = try call()
    let text = (result as? UUID)?.uuidString.lowercased() ?? "\(result)"
    XCTAssertEqual(text, expected.text ?? String(expected.number!), line: line)
  }

  func testUuids() throws {
    let file = try Json.read("uuids")
    for row in file["values"]!.list {
      let text = row["uuid"]!.text!
      try gives(row, "unix_ms") { try uuid7UnixMs(UUID(uuidString: text)!) }
      try gives(row, "unix_ms") {
        Int64((try uuid7Time(text).timeIntervalSince1970 * 1000).rounded())
      }
      try gives(row, "ulid") { try ulidText(text) }
      try gives(row, "uuid") { try parseUuid(row["ulid"]!.text!) }
    }
    for row in file["input"]!.list { try gives(row, "uuid") { try parseUuid(row["input"]!.text!) } }
    // A Range cannot be reversed, which is the only error here.
    for row in file["ranges"]!.list where row["code"] == nil {
      let times = ["start_ms", "end_ms"].map {
        Date(timeIntervalSince1970: Double(row[$0]!.number!) / 1000)
      }
      try gives(row, "start") { try uuid7Range(times[0]..<times[1]).start }
      try gives(row, "end") { try uuid7Range(times[0]..<times[1]).end }
    }
    for row in file["not_version_7"]!.list {
      fails("invalid_argument") { try uuid7UnixMs(row.text!) }
      fails("invalid_argument") { try uuid7(after: row.text!) }
    }
    for row in file["too_far_ahead"]!.list {
      fails("drift_exceeded") { try uuid7(after: row.text!) }
    }
  }

  func publicId(_ row: Json) throws -> PublicId {
    let (prefix, oldKeys) = (row["prefix"]!.text!, row["old_keys"]?.list.map { $0.text! } ?? [])
    guard let key = row["key"]?.text else { return try PublicId(prefix) }
    return try PublicId(prefix, key: key, oldKeys: oldKeys)
  }

  func testPublicIds() throws {
    let file = try Json.read("public-ids")
    for row in file["cases"]!.list {
      try gives(row, "text") { try publicId(row).encode(row["id"]!.number!) }
      try gives(row, "id") { try publicId(row).decode(row["text"]!.text!) }
    }
    for row in file["input"]!.list {
      let (input, keyless) = (row["input"]!.text!, try PublicId(row["prefix"]!.text!))
      try gives(row, "id") { try publicId(row).decode(input) }
      try gives(row, "text") { try keyless.check(input) }
      XCTAssertEqual(keyless.isValid(input), row["text"] != nil)
    }
    for row in file["refused"]!.list {
      // What is too large for an Int64 cannot be passed, so a negative number stands in for it.
      let id: Int64 = row["id"].map { $0.number ?? -1 } ?? 0
      fails(row["code"]!.text) { try publicId(row).encode(id) }
    }
  }

  func testTypeIds() throws {
    let file = try Json.read("typeids")
    for row in file["valid"]!.list {
      let (text, uuid) = (row["typeid"]!.text!, UUID(uuidString: row["uuid"]!.text!)!)
      try gives(row, "typeid") { try publicId(row).encode(uuid) }
      try gives(row, "uuid") { try publicId(row).decodeUuid(text) }
      try gives(row, "prefix") { PublicId.prefixOf(text) }
    }
    for row in file["invalid"]!.list {
      for ids in [try PublicId(""), try PublicId("prefix")] {
        XCTAssertThrowsError(try ids.decodeUuid(row["typeid"]!.text!))
      }
    }
  }

  func testReferences() throws {
    let file = try Json.read("references")
    for row in file["made"]!.list {
      try gives(row, "reference") { try creditorReference(row["number"]!.text!) }
    }
    for row in file["input"]!.list {
      try gives(row, "number") { try parseCreditorReference(row["input"]!.text!) }
    }
  }

  func testComposed() throws {
    let file = try Json.read("composed")
    for row in file["cases"]!.list {
      let (format, serial) = (try OrderFormat(row["template"]!.text), row["serial"]!.number!)
      let when = ISO8601DateFormatter().date(from: row["when"]!.text! + ":00Z")!
      try gives(row, "text") { try format.compose(when, serial: serial, row["fields"]!.numbers) }
    }
    for (template, skips) in file["skips_serials"]!.entries {
      guard case .flag(let expected) = skips else { return XCTFail(template) }
      XCTAssertEqual(try OrderFormat(template).skipsSerials, expected)
    }
  }

  func testStampBatches() throws {
    for row in try Json.read("stamp-batches")["cases"]!.list {
      let (stamps, unixMs) = (row["stamps"]!.list, row["clock"]!.number!)
      let numbers = stamps.compactMap(\.number)
      for asNumbers in [false, numbers.count == stamps.count] {
        let hlc = try Hlc(clock: { unixMs })
        try gives(row, "expect") {
          asNumbers ? try hlc.updateMany(numbers) : try hlc.updateMany(stamps.map { $0.text! })
        }
        try gives(row, "then") { try hlc.now() }
      }
    }
  }

  func make(_ row: Json, _ time: Cell<Int64>, isAsync: Bool) throws -> Generator {
    let options = row["options"]!
    let (text, number) = ({ options[$0]?.text }, { options[$0]?.number })
    let (store, exclusive) = (text("store").map(Store.location), options["exclusive"] != nil)
    // An exclusive cursor lasts as long as the process. A later epoch gives the same IDs.
    let shift: Int64 = exclusive && isAsync ? 1 : 0
    let clock: UnixClock = { time.value + shift }
    switch row["kind"]!.text {
    case "snowflake":
      let pool = options["worker"]?["start"].map { $0.number!..<options["worker"]!["end"]!.number! }
      let layout = try text("layout").map { try Layout($0) }
      return try Snowflake(
        store: store, name: text("name"),
        worker: pool.map(Worker.among) ?? number("worker").map(Worker.number), exclusive: exclusive,
        layout: layout.map { try Layout("\($0) epoch_ms=\($0.epochMs + shift)") },
        fields: options["fields"]?.numbers ?? [:], lanes: number("lanes"), above: number("above"),
        maxLeadMs: number("max_lead_ms"), holdMs: number("hold_ms"), waitMs: number("wait_ms"),
        spareMs: number("spare_ms"), timeoutMs: number("timeout_ms"), clock: clock)
    case "segments":
      return try Segments(
        store: store, start: number("start"), end: number("end"), step: number("step"))
    case "orders":
      return try OrderNumbers(
        store: store, format: OrderFormat(text("format")), zone: text("zone"),
        scrambleKey: text("scramble_key"), clock: clock)
    default:
      return try Hlc(store: store, node: text("node"), last: number("last"), clock: clock)
    }
  }

  func play(_ generator: Generator, _ step: Json, isAsync: Bool) async throws -> [String] {
    let (count, fields) = (Int(step["count"]?.number ?? 0), step["fields"]?.numbers ?? [:])
    let remote = (step["stamp"] ?? step["text"])?.text ?? ""
    switch (step["call"]!.text, generator) {
    case ("next_id", let ids as IdGenerator):
      return [String(isAsync ? try await ids.nextIdAsync() : try ids.nextId())]
    case ("next_ids", let ids as IdGenerator):
      return (isAsync ? try await ids.nextIdsAsync(count) : try ids.nextIds(count)).map(String.init)
    case ("next_number", let orders as OrderNumbers):
      return [isAsync ? try await orders.nextNumberAsync(fields) : try orders.nextNumber(fields)]
    case ("next_numbers", let orders as OrderNumbers):
      return isAsync
        ? try await orders.nextNumbersAsync(count, fields) : try orders.nextNumbers(count, fields)
    case ("now", let hlc as Hlc):
      return [String(isAsync ? try await hlc.nowAsync() : try hlc.now())]
    case ("now_text", let hlc as Hlc):
      return [isAsync ? try await hlc.nowTextAsync() : try hlc.nowText()]
    case ("update", let hlc as Hlc):
      return [String(isAsync ? try await hlc.updateAsync(remote) : try hlc.update(remote))]
    case ("health", _): return [generator.health().status]
    case ("warm", _): isAsync ? try await generator.warmAsync() : try generator.warm()
    case ("drop_reserved", _): generator.dropReserved()
    case ("close", _): generator.close()
    default: XCTFail("\(step)")
    }
    return []
  }

  func testScriptedClocks() async throws {
    for row in try Json.read("generators")["cases"]!.list {
      for isAsync in [false, true] {
        let (time, why) = (Cell<Int64>(0), row["why"]!.text!)
        if let code = row["error"] {
          fails(code.text) { try make(row, time, isAsync: isAsync) }
          continue
        }
        let generator = try make(row, time, isAsync: isAsync)
        for step in row["steps"]!.list {
          time.value = step["clock"]?.number ?? time.value
          var result: [String]
          do {
            result = try await play(generator, step, isAsync: isAsync)
          } catch let error as TickmintError {
            result = [error.code]
          }
          if let first = step["first"], let last = step["last"] {
            XCTAssertEqual(Int64(result.count), step["count"]!.number, why)
            XCTAssertEqual([result.first, result.last], [first.text, last.text], why)
            XCTAssertEqual(result, Set(result).sorted { ($0.count, $0) < ($1.count, $1) }, why)
          } else {
            let expected = step["error"] ?? step["expect"] ?? .null
            XCTAssertEqual(result, ([expected] + expected.list).compactMap(\.text), why)
          }
        }
      }
    }
  }
}
