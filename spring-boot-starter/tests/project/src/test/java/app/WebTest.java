package app;

import static org.assertj.core.api.Assertions.assertThat;
import static org.mockito.Mockito.when;
import static org.springframework.test.web.servlet.request.MockMvcRequestBuilders.get;
import static org.springframework.test.web.servlet.request.MockMvcRequestBuilders.post;

import com.fasterxml.jackson.annotation.JsonFormat;
import dev.tickmint.Layout;
import dev.tickmint.OrderFormat.OrderNumber;
import dev.tickmint.Segments;
import dev.tickmint.spring.JsonId;
import dev.tickmint.spring.ValidOrderNumber;
import jakarta.validation.Validator;
import java.io.IOException;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import org.junit.jupiter.api.Test;
import org.springframework.beans.factory.annotation.Autowired;
import org.springframework.boot.webmvc.test.autoconfigure.WebMvcTest;
import org.springframework.context.annotation.Import;
import org.springframework.test.context.bean.override.mockito.MockitoBean;
import org.springframework.test.web.servlet.MockMvc;
import org.springframework.test.web.servlet.RequestBuilder;
import org.springframework.web.bind.annotation.GetMapping;
import org.springframework.web.bind.annotation.PostMapping;
import org.springframework.web.bind.annotation.RequestBody;
import org.springframework.web.bind.annotation.RequestParam;
import org.springframework.web.bind.annotation.RestController;

/** This slice has no store, and needs none. */
@WebMvcTest
@Import(WebTest.More.class)
class WebTest {
  private static final String NUMBER = "2310151401000012342";
  private static final long LARGE = (1L << 53) + 1;

  record Longs(
      long small,
      long large,
      long[] array,
      Map<String, Object> map,
      @JsonFormat(shape = JsonFormat.Shape.NUMBER) long nanos,
      @JsonId List<Long> ids) {}

  @RestController
  static class More {
    @PostMapping("/longs")
    Longs longs(@RequestBody Longs longs) {
      return longs;
    }

    @GetMapping("/serial")
    long serial(@RequestParam OrderNumber number) {
      return number.serial();
    }

    @GetMapping("/decode")
    Layout.Parts decode() {
      return Layout.preset("default").decode(LARGE);
    }

    @GetMapping("/outage")
    long outage() {
      try (var ids =
          Segments.builder()
              .timeout(Duration.ofMillis(50))
              .store(
                  (key, floor, count, limit) -> {
                    throw new IOException("db7.internal");
                  })
              .build()) {
        return ids.nextId();
      }
    }
  }

  @Autowired MockMvc web;
  @MockitoBean Purchases purchases;

  private String ask(RequestBuilder request) throws Exception {
    var response = web.perform(request).andReturn().getResponse();
    return response.getStatus() + " " + response.getContentAsString();
  }

  private String send(String path, String json) throws Exception {
    return ask(post(path).contentType("application/json").content(json.replace('\'', '"')))
        .replace('"', '\'');
  }

  @Test
  void aTypedNumberFindsItsRowWhoseKeyIsAString() throws Exception {
    var purchase = new Purchase();
    purchase.id = 5L;
    when(purchases.findByNumber(NUMBER)).thenReturn(Optional.of(purchase));
    assertThat(ask(get("/purchases/{n}", "２３１０-1514 0100 0012 342")))
        .startsWith("200")
        .contains("\"id\":\"5\"");
    assertThat(ask(get("/purchases/2310151401000012343"))).startsWith("400");
    assertThat(ask(get("/serial").param("number", "#" + NUMBER))).isEqualTo("200 1234");
    assertThat(ask(get("/serial").param("number", "12"))).startsWith("400");
  }

  @Test
  void aBodyIsTidiedAndAnIdThatMayBeRoundedIsRefused() throws Exception {
    String tidy = "{'purchaseId':'" + LARGE + "','number':'" + NUMBER + "'}";
    assertThat(send("/refunds", tidy.replace("23101", "2310-1"))).isEqualTo("200 " + tidy);
    assertThat(send("/refunds", "{'purchaseId':9007199254740991}")).contains("'9007199254740991'");
    for (String id : List.of("9007199254740992", "5.0e17", "1.5", "'x'")) {
      assertThat(send("/refunds", "{'purchaseId':" + id + "}")).startsWith("400");
    }
    assertThat(send("/refunds", "{'purchaseId':1,'number':'12'}")).startsWith("400");
  }

  @Test
  void noLongReachesJavaScriptAsANumberThatItWouldRound() throws Exception {
    String given = "{'small':7,'large':L,'array':[1,-L],'map':{'id':L},'nanos':L,'ids':[3,'L']}";
    String wanted =
        "200 {'small':7,'large':'L','array':[1,'-L'],'map':{'id':'L'},'nanos':L,'ids':['3','L']}";
    assertThat(send("/longs", given.replace("L", "" + LARGE)))
        .isEqualTo(wanted.replace("L", "" + LARGE));
    assertThat(send("/longs", given.replace("'L'", "L").replace("L", "" + LARGE)))
        .startsWith("400");
    assertThat(ask(get("/decode"))).contains("\"id\":\"" + LARGE + "\"");
  }

  @Test
  void aParsedNumberCanBeReturned() throws Exception {
    assertThat(ask(get("/numbers/" + NUMBER)))
        .startsWith("200")
        .contains(
            "\"serial\":1234", "\"period\":\"2023-10-15T14:00:00\"", "\"format\":\"{YYMMDDHH}");
    assertThat(ask(get("/numbers/2310151401")))
        .startsWith("400")
        .contains("\"code\":\"bad_length\"", "\"expected_length\":19");
  }

  @Test
  void anOutageIs503AndNamesNoHost() throws Exception {
    assertThat(ask(get("/outage")))
        .startsWith("503")
        .containsAnyOf("callback_failed", "store_unavailable")
        .doesNotContain("db7");
  }

  @Test
  void theConstraintGivesTheCauseAndTakesTextAsText(@Autowired Validator validator) {
    record Form(@ValidOrderNumber(formats = {"A{serial:3}", "B{serial:5}"}) String number) {}
    assertThat(validator.validate(new Form("b 00012"))).isEmpty();
    for (String text : List.of("A1$", "A1\\")) {
      assertThat(validator.validate(new Form(text)))
          .singleElement()
          .satisfies(
              fault -> assertThat(fault.getMessage()).contains("'" + text.substring(2) + "'"));
    }
  }
}
