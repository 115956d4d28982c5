// Generated from the core's declarations by `make generate`. Do not edit.

/** The kind of a failure, in every language. */
export type ErrorCode =
  /** An option is missing, unknown or out of range. */
  | "invalid_config"
  /** An argument of a call is out of range. */
  | "invalid_argument"
  /** The generator was closed. */
  | "closed"
  /** A blocking call would have to wait for a promise. */
  | "not_ready"
  /** A host callback threw, re-entered or returned nonsense. */
  | "callback_failed"
  /** The clock is further behind its highest reading than the options allow. */
  | "clock_moved_back"
  /** The clock stood still while the call waited for it. */
  | "clock_stalled"
  /** The layout or format cannot hold the present time. */
  | "time_out_of_range"
  /** A remote stamp or UUID is too far ahead of the clock. */
  | "drift_exceeded"
  /** Someone else has the one worker number allowed. */
  | "worker_in_use"
  /** Every worker number of the pool is taken. */
  | "workers_exhausted"
  /** The range or period has too few values left. */
  | "exhausted"
  /** The store gave no answer in time. */
  | "store_unavailable"
  /** The store cannot be trusted to keep its marks. */
  | "store_unsafe"
  /** The store has lost writes, and someone has to say where to go on from. */
  | "store_regressed"
  /** The name is in use on this store with other settings. */
  | "config_mismatch"
  /** The text holds nothing to parse. */
  | "empty"
  /** The text holds a character that does not belong. */
  | "bad_character"
  /** The text is too short or too long. */
  | "bad_length"
  /** The check digit does not match. */
  | "bad_check_digit"
  /** The date does not exist. */
  | "bad_date"
  /** A field holds a value that is never issued. */
  | "bad_field"
  /** A spreadsheet has rounded the number. */
  | "spreadsheet_damage"
  /** The thread was interrupted while it waited. */
  | "interrupted"
  /** There is no memory for the batch. */
  | "out_of_memory"
  /** Tickmint itself has a fault. */
  | "internal";

/** What health reports although no call fails. */
export type Concern =
  /** The clock is behind its highest reading. */
  | "clock_behind"
  /** The last call got no worker number. */
  | "no_worker"
  /** The layout ends within a year. */
  | "layout_ending"
  /** 90% of the segment range is used. */
  | "range_low"
  /** 80% of the serials of an order period are used. */
  | "period_low"
  /** Stamps are so far ahead of the clock that other nodes will refuse them. */
  | "stamps_ahead"
  /** The store may have lost writes in the last ten minutes. */
  | "recent_seam"
  /** IDs are coming from the fallback file. */
  | "fallback_in_use"
  /** The fallback file cannot be used. */
  | "fallback_failed";

/** What an error or a finding is about. Few apply to each. */
export interface Facts {
  /** The option, argument or field at fault. */
  readonly field?: string;
  /** The faulty character of parsed text, counted in code points from 0. */
  readonly position?: number;
  /** How many letters and digits the text should have. */
  readonly expectedLength?: number;
  /** How many letters and digits the text has. */
  readonly foundLength?: number;
  /** The longest text that is accepted. */
  readonly maxLength?: number;
  /** The number that was refused. */
  readonly found?: number;
  /** The lowest number that is accepted. */
  readonly min?: number;
  /** The highest number that is accepted. */
  readonly max?: number;
  /** How many values are left. */
  readonly left?: number;
  /** The worker number concerned. */
  readonly worker?: number;
  /** How far the clock is behind, or a stamp is ahead, in milliseconds. */
  readonly offsetMs?: number;
  /** How long the call was allowed to wait, in milliseconds. */
  readonly timeoutMs?: number;
  /** The Unix time of the seam, or of the end of the layout, in milliseconds. */
  readonly unixMs?: number;
  /** The earliest Unix time at which the same call may succeed, by the generator's clock. */
  readonly retryAtMs?: number;
  /** The faulty item of a list, counted from 0. */
  readonly index?: number;
}

/** Counters since the generator was made. */
export type Stats = {
  /** Values returned. */
  issued: number;
  /** Calls that the generator refused. */
  failures: number;
  /** Calls that had to wait, for the store or the clock. */
  waits: number;
  /** Reservations that the store answered. */
  reservations: number;
  /** The time that those took, added up. */
  reservationMs: number;
  /** Reservations that failed or timed out. */
  reservationFailures: number;
  /** Seams that the generator recorded, or that were recorded while it ran. */
  seams: number;
  /** Times that a Snowflake saw its clock go back. */
  clockStepsBack: number;
  /** Snowflake ticks that were begun ahead of the clock. */
  carries: number;
  /** Values that could be issued with no further grant. This one also falls. */
  stock: number;
}
