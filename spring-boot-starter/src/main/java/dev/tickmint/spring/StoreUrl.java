package dev.tickmint.spring;

import java.net.URLEncoder;
import java.nio.charset.StandardCharsets;
import java.util.Map;

/** Adds parameters to the URL of a store. Of two with one name, Tickmint reads the later. */
final class StoreUrl {
  private StoreUrl() {}

  static String append(String url, Map<?, ?> parameters) {
    var text = new StringBuilder(url.replaceFirst("[?&]+$", ""));
    parameters.forEach(
        (name, value) -> {
          if (value != null) {
            text.append(text.indexOf("?") < 0 ? '?' : '&')
                .append(encode(name))
                .append('=')
                .append(encode(value));
          }
        });
    return text.toString();
  }

  static String append(String url, String name, Object value) {
    return value == null ? url : append(url, Map.of(name, value));
  }

  /** Gives the URL's own parameters the last word. */
  static String prepend(String url, Map<?, ?> parameters) {
    String[] parts = url.split("\\?", 2);
    String added = append(parts[0], parameters);
    return parts.length == 1 ? added : added + (added.contains("?") ? "&" : "?") + parts[1];
  }

  private static String encode(Object value) {
    return URLEncoder.encode(value.toString(), StandardCharsets.UTF_8).replace("+", "%20");
  }
}
