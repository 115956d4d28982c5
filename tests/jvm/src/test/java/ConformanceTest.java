import static org.junit.jupiter.api.Assertions.assertArrayEquals;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertFalse;
import static org.junit.jupiter.api.Assertions.assertThrows;
import static org.junit.jupiter.api.DynamicTest.dynamicTest;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectMapper;
import dev.tickmint.CheckDigit;
import dev.tickmint.Generator;
import dev.tickmint.Hlc;
import dev.tickmint.IdGenerator;
import dev.tickmint.Layout;
import dev.tickmint.Options;
import dev.tickmint.OrderFormat;
import dev.tickmint.OrderNumbers;
import dev.tickmint.OrderParser;
import dev.tickmint.PublicId;
import dev.tickmint.References;
import dev.tickmint.Scrambler;
import dev.tickmint.Segments;
import dev.tickmint.Snowflake;
import dev.tickmint.TextForm;
import dev.tickmint.TickmintException;
import dev.tickmint.Uuids;
import java.io.File;
import java.io.IOException;
import java.math.BigInteger;
import java.time.Duration;
import java.time.Instant;
import java.time.LocalDateTime;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.UUID;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionException;
import java.util.concurrent.atomic.AtomicLong;
import java.util.function.Function;
import java.util.function.Supplier;
import org.junit.jupiter.api.DynamicTest;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.TestFactory;
import org.junit.jupiter.api.function.Executable;

/** The files of conformance/. */
class ConformanceTest {
  static JsonNode read(String name) throws IOException {
    return new ObjectMapper().readTree(new File("conformance/" + name + ".json"));
  }

  static List<String> texts(JsonNode array) {
    return array.valueStream().map(JsonNode::asText).toList();
  }

  static Map<String, Long> numbers(JsonNode object) {
    var map = new HashMap<String, Long>();
    object.forEachEntry((name, value) -> map.put(name, value.asLong()));
    return map;
  }

  static void assertFails(JsonNode row, String key, Executable call) {
    var error = assertThrows(TickmintException.class, call, row::toString);
    assertEquals(row.get(key).asText(), error.code(), row::toString);
    if (row.has("position")) {
      assertEquals(row.get("position").asInt(-1), error.position().orElse(-1), row::toString);
    }
    if (row.has("index")) {
      assertEquals(row.get("index").asLong(), error.index().orElse(-1), row::toString);
    }
  }

  @Test
  void scrambler() throws IOException {
    for (var row : read("scrambler").get("cases")) {
      String key = row.get("key").asText();
      int bits = row.get("bits").asInt();
      long id = row.get("id").asLong();
      if (row.has("code")) {
        assertFails(row, "code", () -> Scrambler.of(key, bits).encode(id));
        continue;
      }
      var scrambler = bits == 63 ? Scrambler.of(key) : Scrambler.of(key, bits);
      assertEquals(row.get("shown").asLong(), scrambler.encode(id));
      assertEquals(id, scrambler.decode(row.get("shown").asLong()));
    }
  }

  @Test
  void supportDesk() throws IOException {
    for (var row : read("support-desk").get("closest")) {
      String input = row.get("input").asText();
      var among = texts(row.get("among"));
      if (row.has("code")) {
        assertFails(row, "code", () -> OrderParser.closest(input, among));
      } else {
        assertEquals(row.get("text").textValue(), OrderParser.closest(input, among).orElse(null));
      }
    }
    for (var row : read("support-desk").get("parsers")) {
      String input = row.get("input").asText();
      var formats = texts(row.get("templates")).stream().map(OrderFormat::of);
      var parser = OrderParser.of(formats.toArray(OrderFormat[]::new));
      assertEquals(row.has("text"), parser.isValid(input));
      if (row.has("code")) {
        assertFails(row, "code", () -> parser.parse(input));
        continue;
      }
      var order = parser.parse(input);
      assertEquals(row.get("text").asText(), order.text());
      assertEquals(row.get("format").asText(), order.format().toString());
    }
  }

  @Test
  void checkDigits() throws IOException {
    var file = read("check-digits");
    for (var way : CheckDigit.values()) {
      for (var row : file.get("cases")) {
        String body = row.get("body").asText();
        String digits = row.get(way.name().toLowerCase(Locale.ROOT).replace('_', '-')).asText();
        assertEquals(digits, way.checkDigits(body));
        if (way == CheckDigit.MOD97) {
          assertThrows(TickmintException.class, () -> way.checkDigit(body));
        } else {
          assertEquals(digits.charAt(0), way.checkDigit(body));
        }
        String start = digits.substring(0, digits.length() - 1);
        for (char last : "0123456789".toCharArray()) {
          assertEquals(digits.equals(start + last), way.isValid(body + start + last));
        }
      }
      texts(file.get("never_valid")).forEach(text -> assertFalse(way.isValid(text)));
    }
  }

  static void checkInput(OrderFormat format, JsonNode row) {
    String input = row.get("input").asText();
    assertEquals(row.has("text"), format.isValid(input));
    if (row.has("code")) {
      assertFails(row, "code", () -> format.parse(input));
      return;
    }
    var order = format.parse(input);
    assertEquals(row.get("text").asText(), order.text());
    if (row.has("serial")) {
      assertEquals(row.get("serial").asLong(), order.serial());
    }
    if (row.has("fields")) {
      assertEquals(numbers(row.get("fields")), order.fields());
    }
    if (row.has("period")) {
      assertEquals(
          row.get("period").textValue(), order.period().map(Object::toString).orElse(null));
    }
  }

  @Test
  void orderInputAndFormats() throws IOException {
    read("order-input").get("cases").forEach(row -> checkInput(OrderFormat.DEFAULT, row));
    for (var row : read("order-formats").get("formats")) {
      String template = row.get("template").asText();
      if (row.has("error")) {
        assertFails(row, "error", () -> OrderFormat.of(template));
      }
      row.path("inputs").forEach(input -> checkInput(OrderFormat.of(template), input));
    }
  }

  @Test
  void layouts() throws IOException {
    var file = read("layouts");
    assertEquals(file.get("presets").size(), Layout.presetNames().size());
    for (var row : file.get("presets")) {
      String workers = String.join(",", texts(row.get("worker_fields")));
      String text =
          "%s epoch_ms=%s tick_ms=%s workers=%s"
              .formatted(
                  row.get("fields").asText(), row.get("epoch_ms"), row.get("tick_ms"), workers);
      assertEquals(Layout.of(text), Layout.preset(row.get("name").asText()));
    }
    for (var row : file.get("vectors")) {
      var layout = Layout.preset(row.get("layout").asText());
      var parts = layout.decode(Long.parseLong(row.get("id").asText()));
      assertEquals(row.get("unix_ms").asLong(), parts.time().toEpochMilli());
      assertEquals(row.get("sequence").asLong(), parts.sequence());
      assertEquals(numbers(row.get("fields")), parts.fields());
      assertArrayEquals(
          new long[] {row.get("unix_ms").asLong()}, layout.unixMsArray(new long[] {parts.id()}));
    }
  }

  @Test
  void textForms() throws IOException {
    var file = read("text-forms");
    for (var form : TextForm.values()) {
      String name = form.name().toLowerCase(Locale.ROOT);
      for (var row : file.get("cases")) {
        long id = Long.parseUnsignedLong(row.get("id").asText());
        String text = row.get(name).asText();
        String padded = "0".repeat(file.get("widths").get(name).asInt() - text.length()) + text;
        assertEquals(
            List.of(text, padded, id),
            List.of(
                form.encodeUnsigned(id, false),
                form.encodeUnsigned(id, true),
                form.decodeUnsigned(text)));
        if (id >= 0) {
          assertEquals(
              List.of(text, padded, id),
              List.of(form.encode(id), form.encodeFixedWidth(id), form.decode(text)));
        } else {
          assertThrows(TickmintException.class, () -> form.encode(id));
          assertThrows(TickmintException.class, () -> form.decode(text));
        }
      }
    }
    for (var row : file.get("input")) {
      var form = TextForm.valueOf(row.get("form").asText().toUpperCase(Locale.ROOT));
      if (row.has("id")) {
        assertEquals(
            row.get("id").asText(),
            Long.toUnsignedString(form.decodeUnsigned(row.get("input").asText())));
      } else {
        assertFails(row, "code", () -> form.decodeUnsigned(row.get("input").asText()));
      }
    }
  }

  /** The call gives the row's {@code key}, or fails with its code if it has no such key. */
  static void assertGives(JsonNode row, String key, Supplier<?> call) {
    if (row.has(key)) {
      assertEquals(row.get(key).asText(), call.get().toString(), row::toString);
    } else {
      assertFails(row, "code", call::get);
    }
  }

  @Test
  void uuids() throws IOException {
    var file = read("uuids");
    for (var row : file.get("values")) {
      String text = row.get("uuid").asText();
      assertGives(row, "unix_ms", () -> Uuids.uuid7UnixMs(UUID.fromString(text)));
      assertGives(row, "unix_ms", () -> Uuids.uuid7Time(text).toEpochMilli());
      assertGives(row, "ulid", () -> Uuids.ulidText(text));
      assertGives(row, "uuid", () -> Uuids.parseUuid(row.get("ulid").asText()));
    }
    for (var row : file.get("input")) {
      assertGives(row, "uuid", () -> Uuids.parseUuid(row.get("input").asText()));
    }
    for (var row : file.get("ranges")) {
      var start = Instant.ofEpochMilli(row.get("start_ms").asLong());
      var end = Instant.ofEpochMilli(row.get("end_ms").asLong());
      assertGives(row, "start", () -> Uuids.uuid7Range(start, end).start());
      assertGives(row, "end", () -> Uuids.uuid7Range(start, end).end());
    }
    for (String text : texts(file.get("not_version_7"))) {
      CrossingTest.fails("invalid_argument", () -> Uuids.uuid7UnixMs(text));
      CrossingTest.fails("invalid_argument", () -> Uuids.uuid7(text));
    }
    for (String text : texts(file.get("too_far_ahead"))) {
      CrossingTest.fails("drift_exceeded", () -> Uuids.uuid7(text));
    }
  }

  static PublicId publicId(JsonNode row) {
    String prefix = row.get("prefix").asText();
    String[] oldKeys = texts(row.path("old_keys")).toArray(String[]::new);
    return row.has("key")
        ? PublicId.of(prefix, row.get("key").asText(), oldKeys)
        : PublicId.of(prefix);
  }

  @Test
  void publicIds() throws IOException {
    var file = read("public-ids");
    for (var row : file.get("cases")) {
      assertGives(row, "text", () -> publicId(row).encode(row.get("id").asLong()));
      assertGives(row, "id", () -> publicId(row).decode(row.get("text").asText()));
    }
    for (var row : file.get("input")) {
      String input = row.get("input").asText();
      var keyless = PublicId.of(row.get("prefix").asText());
      assertGives(row, "id", () -> publicId(row).decode(input));
      assertGives(row, "text", () -> keyless.check(input));
      assertEquals(row.has("text"), keyless.isValid(input), row::toString);
    }
    for (var row : file.get("refused")) {
      // What is too large for a long wraps round to a negative one.
      long id = new BigInteger(row.path("id").asText("0")).longValue();
      assertFails(row, "code", () -> publicId(row).encode(id));
    }
  }

  @Test
  void typeIds() throws IOException {
    for (var row : read("typeids").get("valid")) {
      String text = row.get("typeid").asText();
      assertGives(
          row, "typeid", () -> publicId(row).encode(UUID.fromString(row.get("uuid").asText())));
      assertGives(row, "uuid", () -> publicId(row).decodeUuid(text));
      assertGives(row, "prefix", () -> PublicId.prefixOf(text));
    }
    for (var row : read("typeids").get("invalid")) {
      for (var ids : List.of(PublicId.of(""), PublicId.of("prefix"))) {
        assertThrows(
            TickmintException.class,
            () -> ids.decodeUuid(row.get("typeid").asText()),
            row::toString);
      }
    }
  }

  @Test
  void references() throws IOException {
    for (var row : read("references").get("made")) {
      assertGives(row, "reference", () -> References.creditorReference(row.get("number").asText()));
    }
    for (var row : read("references").get("input")) {
      assertGives(
          row, "number", () -> References.parseCreditorReference(row.get("input").asText()));
    }
  }

  @Test
  void composed() throws IOException {
    var file = read("composed");
    for (var row : file.get("cases")) {
      var format = OrderFormat.of(row.get("template").asText());
      var when = LocalDateTime.parse(row.get("when").asText());
      long serial = row.get("serial").asLong();
      assertGives(row, "text", () -> format.compose(when, serial, numbers(row.get("fields"))));
    }
    for (var entry : file.get("skips_serials").properties()) {
      assertEquals(entry.getValue().asBoolean(), OrderFormat.of(entry.getKey()).skipsSerials());
    }
  }

  @Test
  void stampBatches() throws IOException {
    for (var row : read("stamp-batches").get("cases")) {
      var stamps = texts(row.get("stamps"));
      var ways = new ArrayList<Function<Hlc, Long>>(List.of(hlc -> hlc.updateMany(stamps)));
      if (stamps.stream().allMatch(stamp -> stamp.matches("-?\\d{1,18}"))) {
        ways.add(hlc -> hlc.updateMany(stamps.stream().mapToLong(Long::parseLong).toArray()));
      }
      if (row.has("expect")) {
        ways.add(hlc -> hlc.updateManyAsync(stamps).join());
      }
      for (var way : ways) {
        var hlc = Hlc.builder().clock(() -> row.get("clock").asLong()).build();
        assertGives(row, "expect", () -> way.apply(hlc));
        assertGives(row, "then", hlc::now);
      }
    }
  }

  static void set(Options<?> options, String name, JsonNode value, int shift) {
    String text = value.asText();
    long number = value.isTextual() && text.matches("\\d+") ? Long.parseLong(text) : value.asLong();
    var time = Duration.ofMillis(number);
    switch (name) {
      case "store" -> options.store(text);
      case "name" -> options.name(text);
      case "timeout_ms" -> options.timeout(time);
      case "start" -> ((Segments.Builder) options).start(number);
      case "end" -> ((Segments.Builder) options).end(number);
      case "step" -> ((Segments.Builder) options).step(number);
      case "scramble_key" -> ((OrderNumbers.Builder) options).scrambleKey(text);
      case "zone" -> ((OrderNumbers.Builder) options).zone(text);
      case "format" -> ((OrderNumbers.Builder) options).format(OrderFormat.of(text));
      case "node" -> ((Hlc.Builder) options).node(text);
      case "last" -> ((Hlc.Builder) options).last(number);
      default -> {
        var snowflake = (Snowflake.Builder) options;
        switch (name + (value.has("start") ? "s" : "")) {
          case "worker" -> snowflake.worker(number);
          case "workers" ->
              snowflake.workers(value.get("start").asLong(), value.get("end").asLong());
          case "layout" ->
              snowflake.layout(
                  Layout.of(
                      shift == 0
                          ? text
                          : text
                              + " epoch_ms="
                              + (Layout.of(text).epoch().toEpochMilli() + shift)));
          case "fields" -> numbers(value).forEach(snowflake::field);
          case "exclusive" -> snowflake.exclusive(value.asBoolean());
          case "lanes" -> snowflake.lanes(number);
          case "above" -> snowflake.above(number);
          case "max_lead_ms" -> snowflake.maxLead(time);
          case "hold_ms" -> snowflake.rollbackHold(time);
          case "wait_ms" -> snowflake.rollbackWait(time);
          case "spare_ms" -> snowflake.rollbackSpare(time);
          default -> throw new AssertionError(name);
        }
      }
    }
  }

  static <B extends Options<B>> B fill(B builder, JsonNode row, int shift) {
    row.get("options").forEachEntry((name, value) -> set(builder, name, value, shift));
    return builder;
  }

  static Generator make(JsonNode row, AtomicLong clock, boolean async) {
    // An exclusive cursor lasts as long as the process. A later epoch gives the same IDs.
    int shift = async && row.get("options").has("exclusive") && !row.has("error") ? 1 : 0;
    return switch (row.get("kind").asText()) {
      case "snowflake" ->
          fill(Snowflake.builder(), row, shift).clock(() -> clock.get() + shift).build();
      case "segments" -> fill(Segments.builder(), row, 0).build();
      case "orders" -> fill(OrderNumbers.builder(), row, 0).clock(clock::get).build();
      default -> fill(Hlc.builder(), row, 0).clock(clock::get).build();
    };
  }

  static Object play(Generator generator, JsonNode step, boolean async) throws Throwable {
    int count = step.path("count").asInt();
    var fields = numbers(step.path("fields"));
    var ids = generator instanceof IdGenerator it ? it : null;
    var orders = generator instanceof OrderNumbers it ? it : null;
    var hlc = generator instanceof Hlc it ? it : null;
    String remote = step.path(step.has("text") ? "text" : "stamp").asText();
    Object result = null;
    switch (step.get("call").asText()) {
      case "next_id" -> result = async ? ids.nextIdAsync() : ids.nextId();
      case "next_ids" -> result = async ? ids.nextIdsAsync(count) : ids.nextIds(count);
      case "next_number" ->
          result = async ? orders.nextNumberAsync(fields) : orders.nextNumber(fields);
      case "next_numbers" ->
          result =
              async ? orders.nextNumbersAsync(count, fields) : orders.nextNumbers(count, fields);
      case "now" -> result = async ? hlc.nowAsync() : hlc.now();
      case "now_text" -> result = async ? hlc.nowTextAsync() : hlc.nowText();
      case "update" -> result = async ? hlc.updateAsync(remote) : hlc.update(remote);
      case "health" -> result = generator.health().status();
      case "warm" -> generator.warm();
      case "drop_reserved" -> generator.dropReserved();
      case "close" -> generator.close();
      default -> throw new AssertionError(step);
    }
    try {
      result = result instanceof CompletableFuture<?> future ? future.join() : result;
    } catch (CompletionException error) {
      throw error.getCause();
    }
    return result instanceof long[] values
        ? Arrays.stream(values).mapToObj(Long::toString).toList()
        : result;
  }

  static void script(JsonNode row, boolean async) throws Throwable {
    var clock = new AtomicLong();
    if (row.has("error")) {
      assertFails(row, "error", () -> make(row, clock, async));
      return;
    }
    var generator = make(row, clock, async);
    for (var step : row.get("steps")) {
      clock.set(step.path("clock").asLong(clock.get()));
      if (step.has("error")) {
        assertFails(step, "error", () -> play(generator, step, async));
        continue;
      }
      Object result = play(generator, step, async);
      if (step.has("first")) {
        var values = (List<?>) result;
        assertEquals(
            List.of(
                step.get("count").asInt(), step.get("first").asText(), step.get("last").asText()),
            List.of(values.size(), values.get(0), values.get(values.size() - 1)));
        assertEquals(
            values,
            values.stream()
                .sorted(Comparator.comparing(value -> "%30s".formatted(value)))
                .distinct()
                .toList());
      } else if (step.has("count")) {
        assertEquals(texts(step.get("expect")), result);
      } else {
        assertEquals(step.path("expect").asText("null"), String.valueOf(result));
      }
    }
  }

  @TestFactory
  List<DynamicTest> scriptedClocks() throws IOException {
    var tests = new ArrayList<DynamicTest>();
    for (var row : read("generators").get("cases")) {
      tests.add(dynamicTest(row.get("why").asText(), () -> script(row, false)));
      tests.add(dynamicTest(row.get("why").asText() + ", async", () -> script(row, true)));
    }
    return tests;
  }
}
