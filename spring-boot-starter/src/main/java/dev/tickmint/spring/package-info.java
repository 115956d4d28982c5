/**
 * Tickmint for Spring Boot. Mark a key with {@link dev.tickmint.spring.SnowflakeId}, or inject a
 * {@link dev.tickmint.Snowflake}. The properties begin with {@code tickmint.}, and the store is the
 * application's database unless they name another.
 */
package dev.tickmint.spring;
