package dev.tickmint.spring;

import dev.tickmint.TickmintException;
import java.lang.System.Logger.Level;
import java.util.Set;
import org.springframework.http.HttpStatus;
import org.springframework.http.ProblemDetail;
import org.springframework.web.bind.annotation.ExceptionHandler;
import org.springframework.web.bind.annotation.RestControllerAdvice;

/** Answers for the errors that a controller lets through, unless the application's advice does. */
@RestControllerAdvice
final class ErrorResponses {
  private static final Set<String> MISTYPED =
      Set.of(
          "empty",
          "bad_character",
          "bad_length",
          "bad_check_digit",
          "bad_date",
          "bad_field",
          "spreadsheet_damage");

  @ExceptionHandler
  ProblemDetail answer(TickmintException error) {
    ProblemDetail problem;
    if (MISTYPED.contains(error.code())) {
      problem = ProblemDetail.forStatusAndDetail(HttpStatus.BAD_REQUEST, error.getMessage());
      error.figures().forEach(problem::setProperty);
    } else if (error.retryable()) {
      // The message may name the store's host, so it is for the log alone.
      System.getLogger("dev.tickmint")
          .log(Level.WARNING, "a request failed: " + error.getMessage());
      problem = ProblemDetail.forStatus(HttpStatus.SERVICE_UNAVAILABLE);
    } else {
      throw error;
    }
    problem.setProperty("code", error.code());
    return problem;
  }
}
