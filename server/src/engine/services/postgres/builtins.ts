import { LASTING_WRITE, READS, STOPPED_WRITE, UNKNOWN, UNSTOPPED_WRITE, type Risk } from './risk';

const anyOf = (names: string): RegExp => new RegExp(`^(?:${names.trim().split(/\s+/).join('|')})$`);

/** The catalogue calls a function volatile if its result may vary, too. Those of the usual extensions come last. */
const VOLATILE_READS = anyOf(`
  random(?:_normal)? setseed array_(?:shuffle|sample) gen_random_uuid uuidv[47] clock_timestamp timeofday
  currval lastval current_query pg_sleep\\w* pg_(?:try_)?advisory_\\w+ pg_\\w+_size pg_is_\\w+ pg_(?:stat_)?get_\\w+
  pg_stat_(?:clear_snapshot|file|have_stats) pg_(?:current|last)_\\w+ pg_show_\\w+ pg_ls_\\w+ pg_read_\\w+ pg_control_\\w+
  pg_lock_status pg_\\w*blocking_pids pg_prepared_xact pg_partition_\\w+ pg_sequence_last_value pg_export_snapshot
  (?:pg_xact|txid)_status pg_xact_commit_timestamp\\w* pg_\\w+_actual_version pg_hba_file_rules pg_jit_available
  pg_notification_queue_usage lo_(?:get|open|close|lseek(?:64)?|tell(?:64)?) loread
  uuid_generate_v\\w+ gen_salt gen_random_bytes pgp_\\w+_encrypt\\w* pg_stat_statements(?:_info)? pgstat\\w+`);
/** They run SQL that we do not see, whatever the catalogue says of them. */
const RUNS_SQL = anyOf(`(?:query|cursor|table|schema|database)_to_xml\\w* ts_stat ts_rewrite crosstab\\d? connectby
  xpath_table dblink\\w* set_config`);
const UNDONE_BY_ROLLBACK = anyOf(`lo_(?:creat|create|from_bytea|import|put|truncate(?:64)?|unlink) lowrite pg_notify`);

/** Who wrote a function. The server and extensions are believed where they declare one STABLE or IMMUTABLE. */
export type Author = 'server' | 'extension' | 'user';

/** For a function whose body we cannot read. Nothing checks a declaration, and a read-only session lets much through. */
export function riskByName(name: string, isVolatile: boolean, author: Author): Risk {
  if (author === 'user' || RUNS_SQL.test(name)) return UNKNOWN;
  if (UNDONE_BY_ROLLBACK.test(name)) return UNSTOPPED_WRITE;
  if (!isVolatile || VOLATILE_READS.test(name)) return READS;
  if (author === 'extension') return UNKNOWN;
  if (name === 'nextval') return STOPPED_WRITE;
  return name === 'setval' ? { ...STOPPED_WRITE, lasts: true } : LASTING_WRITE;
}

/** The server's functions and views that show a transaction's writes to any table. */
export const SHOWS_WRITES = anyOf(
  `pg_stat_(?:get_)?xact_\\w+ pg_\\w*(?:relation|table|indexes)_size pg_locks \\w+_if_assigned`,
);

/** What libpq calls by number, for large objects. */
export const FUNCTIONS_BY_NUMBER: Readonly<Record<number, string>> = {
  715: 'lo_create',
  952: 'lo_open',
  953: 'lo_close',
  954: 'loread',
  955: 'lowrite',
  956: 'lo_lseek',
  957: 'lo_creat',
  958: 'lo_tell',
  964: 'lo_unlink',
  1004: 'lo_truncate',
  3170: 'lo_lseek64',
  3171: 'lo_tell64',
  3172: 'lo_truncate64',
};

export const READ_ONLY_SETTING = /^(?:default_)?transaction_read_only$/i;

/** Whether our parser and the server's still split a text in the same way under this setting. */
export function keepsSyntax(name: string, value: string): boolean {
  if (/^standard_conforming_strings$/i.test(name)) return /^(?:on|true|1)$/i.test(value);
  if (!/^client_encoding$/i.test(name)) return true;
  // In the others, a character's second byte may be a backslash.
  return /^(?:utf8|unicode|sqlascii|latin\d+|iso8859\d+|win(?:dows)?(?:125\d|866|874)|koi8\w?|euc\w+)$/i.test(
    value.replace(/[-_]/g, ''),
  );
}
