/**
 * Snowflake IDs, segment IDs, order numbers and hybrid logical clock stamps that fail rather than
 * repeat.
 *
 * <pre>{@code long id = Snowflake.builder().store("ids.db").build().nextId();}</pre>
 *
 * <p>Everything here may be shared between threads, except builders. Any failure is a {@link
 * dev.tickmint.TickmintException}.
 */
package dev.tickmint;
