export type CommandEffect = 'reads' | 'changes' | 'unknown';

const set = (text: string): ReadonlySet<string> => new Set(text.split(' '));

export const HANDSHAKE = set('hello auth select ping quit client|setinfo client|setname');

/** The server flags only what reads keys as `readonly`. */
const OTHER_READS = set(
  'echo info time role lastsave watch unwatch readonly readwrite asking command command|info command|docs ' +
    'command|count command|getkeys config|get client|id client|info client|list client|getname client|tracking ' +
    'client|maint_notifications slowlog|get slowlog|len memory|stats latency|latest acl|whoami module|list ' +
    'pubsub|channels pubsub|numsub script|exists cluster|info cluster|nodes cluster|slots cluster|shards ' +
    'cluster|keyslot sentinel|get-master-addr-by-name sentinel|masters sentinel|sentinels',
);
const WITH_SUBCOMMANDS = set(
  'acl client cluster command config function latency memory module object pubsub script sentinel slowlog xgroup xinfo',
);
/** They change something, though the server does not flag them `write`. */
const OTHER_WRITES = set(
  'publish spublish shutdown save bgsave bgrewriteaof replicaof slaveof failover config|set config|rewrite ' +
    'config|resetstat client|kill client|pause script|flush script|kill slowlog|reset acl|setuser acl|deluser ' +
    'acl|load acl|save module|load module|unload',
);

// For a server that we may not ask, or that does not tell.
const COMMON_READS = set(
  'get mget exists type ttl pttl keys scan dbsize strlen hget hmget hgetall hkeys hlen hscan llen lrange lindex ' +
    'smembers sismember scard sscan zrange zrangebyscore zrevrange zscore zcard zcount zscan xlen xrange',
);
const ANSWERED_OK = set('set setex psetex mset hmset lset ltrim rename restore flushall flushdb swapdb');
const ANSWERED_NOTHING = set('getdel getset getex lpop rpop spop blpop brpop lmove rpoplpush eval evalsha');
const COMMON_WRITES = set(
  'del unlink expire pexpire expireat persist setnx incr incrby decr decrby append hset hdel hincrby lpush rpush ' +
    'lrem sadd srem zadd zrem zremrangebyscore xadd xdel xtrim',
);

/** Such as `get` or `config|set`, as `COMMAND INFO` spells them. */
export function nameOf([first, second]: readonly Buffer[]): string {
  const name = first?.toString('latin1').toLowerCase() ?? '';
  return second && WITH_SUBCOMMANDS.has(name) ? `${name}|${second.toString('latin1').toLowerCase()}` : name;
}

export function isCommonCommand(word: string): boolean {
  const name = word.toLowerCase();
  return (
    name !== 'quit' && (HANDSHAKE.has(name) || knownEffect(name) !== undefined || commonEffect(name) !== 'unknown')
  );
}

/** Where the server's flags would not tell. */
export function knownEffect(name: string, words: readonly Buffer[] = []): CommandEffect | undefined {
  if (HANDSHAKE.has(name) || OTHER_READS.has(name)) return 'reads';
  if (name === 'sort' && !words.some((word) => /^store$/i.test(word.toString('latin1')))) return 'reads';
  return OTHER_WRITES.has(name) ? 'changes' : undefined;
}

export function effectOfFlags(flags: readonly unknown[]): CommandEffect {
  if (flags.includes('write')) return 'changes';
  return flags.includes('readonly') ? 'reads' : 'unknown';
}

export function commonEffect(name: string): CommandEffect {
  if (COMMON_READS.has(name)) return 'reads';
  const isWrite = [ANSWERED_OK, ANSWERED_NOTHING, COMMON_WRITES].some((names) => names.has(name));
  return isWrite && !name.startsWith('eval') ? 'changes' : 'unknown';
}

/** As if it had touched no key. */
export function madeUpReply(name: string, version: 2 | 3): string {
  if (ANSWERED_NOTHING.has(name)) return version === 3 ? '_\r\n' : '$-1\r\n';
  if (name === 'xadd') return '$3\r\n0-1\r\n';
  return ANSWERED_OK.has(name) || name.includes('|') || name.endsWith('save') ? '+OK\r\n' : ':0\r\n';
}
