package bare;

import dev.tickmint.Segments;
import org.springframework.boot.SpringApplication;
import org.springframework.boot.autoconfigure.EnableAutoConfiguration;

/** An application with none of the libraries that the starter has integrations for. */
@EnableAutoConfiguration
public class Bare {
  public static void main(String[] arguments) {
    try (var app = SpringApplication.run(Bare.class, "--tickmint.store=ids.db")) {
      System.out.println("{\"id\":\"" + app.getBean(Segments.class).nextId() + "\"}");
    }
  }
}
