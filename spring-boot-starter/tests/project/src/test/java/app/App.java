package app;

import org.springframework.boot.autoconfigure.SpringBootApplication;

/** The classes in docs/spring.md are added to this package. */
@SpringBootApplication
class App {}
