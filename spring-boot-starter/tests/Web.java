package bare;

import dev.tickmint.Segments;
import dev.tickmint.spring.SegmentId;
import org.springframework.beans.factory.annotation.Autowired;
import org.springframework.boot.SpringApplication;
import org.springframework.boot.autoconfigure.EnableAutoConfiguration;
import org.springframework.http.MediaType;
import org.springframework.web.bind.annotation.PostMapping;
import org.springframework.web.bind.annotation.RequestBody;
import org.springframework.web.bind.annotation.RestController;
import org.springframework.web.client.RestClient;

/** A web application with no database, Hibernate, validation or actuator. */
@EnableAutoConfiguration
@RestController
public class Web {
  public record Row(@SegmentId long id) {}

  @Autowired Segments ids;

  @PostMapping("/")
  Row add(@RequestBody Row row) {
    return new Row(row.id() + ids.nextId());
  }

  public static void main(String[] arguments) {
    String[] settings = {
      "--tickmint.store=ids.db", "--server.address=127.0.0.1", "--server.port=0"
    };
    try (var app = SpringApplication.run(Web.class, settings)) {
      var client =
          RestClient.create(
              "http://127.0.0.1:" + app.getEnvironment().getProperty("local.server.port"));
      var request = client.post().contentType(MediaType.APPLICATION_JSON).body("{\"id\":\"0\"}");
      System.out.println(request.retrieve().body(String.class));
    }
  }
}
