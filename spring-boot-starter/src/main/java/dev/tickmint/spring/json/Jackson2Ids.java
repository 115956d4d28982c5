package dev.tickmint.spring.json;

import com.fasterxml.jackson.core.JsonGenerator;
import com.fasterxml.jackson.core.JsonParser;
import com.fasterxml.jackson.core.JsonToken;
import com.fasterxml.jackson.databind.BeanDescription;
import com.fasterxml.jackson.databind.BeanProperty;
import com.fasterxml.jackson.databind.DeserializationConfig;
import com.fasterxml.jackson.databind.DeserializationContext;
import com.fasterxml.jackson.databind.JsonDeserializer;
import com.fasterxml.jackson.databind.JsonMappingException;
import com.fasterxml.jackson.databind.JsonSerializer;
import com.fasterxml.jackson.databind.SerializationConfig;
import com.fasterxml.jackson.databind.SerializerProvider;
import com.fasterxml.jackson.databind.deser.BeanDeserializerModifier;
import com.fasterxml.jackson.databind.deser.std.DelegatingDeserializer;
import com.fasterxml.jackson.databind.introspect.Annotated;
import com.fasterxml.jackson.databind.introspect.NopAnnotationIntrospector;
import com.fasterxml.jackson.databind.module.SimpleModule;
import com.fasterxml.jackson.databind.ser.BeanSerializerModifier;
import com.fasterxml.jackson.databind.ser.ContextualSerializer;
import com.fasterxml.jackson.databind.ser.std.NumberSerializers;
import com.fasterxml.jackson.databind.ser.std.StdScalarSerializer;
import com.fasterxml.jackson.databind.ser.std.ToStringSerializer;
import com.fasterxml.jackson.databind.util.StdConverter;
import dev.tickmint.Layout;
import dev.tickmint.OrderFormat;
import dev.tickmint.spring.JsonId;
import dev.tickmint.spring.ValidOrderNumber;
import java.io.IOException;
import java.util.function.BiFunction;

/** The module for Jackson 2, which keeps IDs whole in JSON. */
public final class Jackson2Ids extends SimpleModule {
  private final BiFunction<ValidOrderNumber, String, String> tidy;

  /** For the auto-configuration. Add its bean to a mapper that you build yourself. */
  public Jackson2Ids(
      boolean largeLongsAsStrings, BiFunction<ValidOrderNumber, String, String> tidy) {
    super("tickmint");
    this.tidy = tidy;
    addSerializer(OrderFormat.class, ToStringSerializer.instance);
    addSerializer(Layout.class, ToStringSerializer.instance);
    setDeserializerModifier(new Readers());
    if (largeLongsAsStrings) {
      addSerializer(long[].class, new ArrayWriter(null));
      setSerializerModifier(new Writers());
    }
  }

  @Override
  public void setupModule(SetupContext context) {
    super.setupModule(context);
    context.appendAnnotationIntrospector(new TypedNumbers());
  }

  private final class TypedNumbers extends NopAnnotationIntrospector {
    @Override
    public Object findDeserializationConverter(Annotated member) {
      var constraint = member.getAnnotation(ValidOrderNumber.class);
      return constraint == null
          ? null
          : new StdConverter<String, String>() {
            @Override
            public String convert(String text) {
              return tidy.apply(constraint, text);
            }
          };
    }
  }

  /** Jackson's own writer of a {@code long[]} takes no notice of how a long is written. */
  private static final class ArrayWriter extends StdScalarSerializer<long[]>
      implements ContextualSerializer {
    private final JsonSerializer<Object> element;

    ArrayWriter(JsonSerializer<Object> element) {
      super(long[].class);
      this.element = element;
    }

    @Override
    public JsonSerializer<?> createContextual(SerializerProvider context, BeanProperty property)
        throws JsonMappingException {
      return new ArrayWriter(context.findContentValueSerializer(long.class, property));
    }

    @Override
    public boolean isEmpty(SerializerProvider context, long[] values) {
      return values.length == 0;
    }

    @Override
    public void serialize(long[] values, JsonGenerator out, SerializerProvider context)
        throws IOException {
      var writer = element != null ? element : context.findContentValueSerializer(long.class, null);
      out.writeStartArray(values, values.length);
      for (long value : values) {
        writer.serialize(value, out, context);
      }
      out.writeEndArray();
    }
  }

  /** Replaces Jackson's own writer only, and not one that the application has registered. */
  private static final class Writers extends BeanSerializerModifier {
    @Override
    public JsonSerializer<?> modifySerializer(
        SerializationConfig config, BeanDescription type, JsonSerializer<?> found) {
      return found instanceof NumberSerializers.LongSerializer
          ? new Writer(type.getBeanClass())
          : found;
    }
  }

  private static final class Writer extends NumberSerializers.LongSerializer {
    Writer(Class<?> type) {
      super(type);
    }

    @Override
    public JsonSerializer<?> createContextual(SerializerProvider provider, BeanProperty property)
        throws JsonMappingException {
      boolean isNumber =
          findFormatOverrides(provider, property, handledType()).getShape().isNumeric();
      return isNumber
          ? new NumberSerializers.LongSerializer(handledType())
          : super.createContextual(provider, property);
    }

    @Override
    public void serialize(Object value, JsonGenerator out, SerializerProvider provider)
        throws IOException {
      if (JsonIds.isSafe((Long) value)) {
        out.writeNumber((Long) value);
      } else {
        out.writeString(value.toString());
      }
    }
  }

  private static final class Readers extends BeanDeserializerModifier {
    @Override
    public JsonDeserializer<?> modifyDeserializer(
        DeserializationConfig config, BeanDescription type, JsonDeserializer<?> found) {
      return JsonIds.isLong(type.getBeanClass()) ? new Reader(found) : found;
    }
  }

  /** Stays in place only for a property that is marked as an ID. */
  private static final class Reader extends DelegatingDeserializer {
    Reader(JsonDeserializer<?> plain) {
      super(plain);
    }

    @Override
    protected JsonDeserializer<?> newDelegatingInstance(JsonDeserializer<?> plain) {
      return new Reader(plain);
    }

    @Override
    public JsonDeserializer<?> createContextual(
        DeserializationContext context, BeanProperty property) throws JsonMappingException {
      var reader = super.createContextual(context, property);
      return property != null && property.getAnnotation(JsonId.class) != null
          ? reader
          : reader.getDelegatee();
    }

    @Override
    public Object deserialize(JsonParser in, DeserializationContext context) throws IOException {
      boolean isRounded =
          in.hasToken(JsonToken.VALUE_NUMBER_FLOAT)
              || (in.hasToken(JsonToken.VALUE_NUMBER_INT) && !JsonIds.isSafe(in.getLongValue()));
      return isRounded
          ? context.reportInputMismatch(this, JsonIds.ROUNDED)
          : super.deserialize(in, context);
    }
  }
}
