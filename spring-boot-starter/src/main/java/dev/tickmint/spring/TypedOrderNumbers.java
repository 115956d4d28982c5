package dev.tickmint.spring;

import dev.tickmint.OrderFormat;
import dev.tickmint.OrderFormat.OrderNumber;
import dev.tickmint.OrderParser;
import java.util.Arrays;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.Function;
import org.springframework.core.convert.TypeDescriptor;
import org.springframework.core.convert.converter.ConditionalGenericConverter;

/**
 * Reads order numbers as people type them, from paths, parameters and forms. The target is an
 * {@link OrderNumber}, or a string that is marked {@link ValidOrderNumber}.
 */
final class TypedOrderNumbers implements ConditionalGenericConverter {
  private final Function<String, OrderFormat> formats;
  private final Map<ValidOrderNumber, OrderParser> parsers = new ConcurrentHashMap<>();

  /** {@code formats} gives the format of a generator's name. */
  TypedOrderNumbers(Function<String, OrderFormat> formats) {
    this.formats = formats;
  }

  OrderParser parser(ValidOrderNumber constraint) {
    return parsers.computeIfAbsent(
        constraint,
        any -> {
          var own =
              Arrays.stream(constraint.formats()).map(OrderFormat::of).toArray(OrderFormat[]::new);
          return own.length > 0
              ? OrderParser.of(own)
              : OrderParser.of(formats.apply(constraint.value()));
        });
  }

  /** The number as it was issued. Other text is left for the validator to refuse. */
  String tidy(ValidOrderNumber constraint, String text) {
    var parser = parser(constraint);
    return parser.isValid(text) ? parser.parse(text).text() : text;
  }

  @Override
  public Set<ConvertiblePair> getConvertibleTypes() {
    return Set.of(
        new ConvertiblePair(String.class, String.class),
        new ConvertiblePair(String.class, OrderNumber.class));
  }

  @Override
  public boolean matches(TypeDescriptor source, TypeDescriptor target) {
    return target.getType() == OrderNumber.class || target.hasAnnotation(ValidOrderNumber.class);
  }

  @Override
  public Object convert(Object text, TypeDescriptor source, TypeDescriptor target) {
    if (text == null) {
      return null;
    }
    return target.getType() == OrderNumber.class
        ? formats.apply("").parse((String) text)
        : tidy(target.getAnnotation(ValidOrderNumber.class), (String) text);
  }
}
