package dev.tickmint;

import java.time.Duration;
import java.util.List;
import java.util.Optional;

/**
 * Whether a generator can issue.
 *
 * @param status {@code ok}, {@code degraded} or {@code down}
 * @param reasons why the status is not {@code ok}
 * @param mode {@code store}, {@code worker}, {@code exclusive} or {@code local}
 * @param workers the worker numbers held
 * @param runway how long the stock would last with the store down, if that is known
 */
public record Health(
    String status,
    List<String> reasons,
    String mode,
    List<Long> workers,
    Optional<Duration> runway) {}
