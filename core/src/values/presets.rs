//! The layouts of well-known systems. `conformance/layouts.json` has an ID from most of them.

/// Name, fields, epoch and tick length. Every named field is a worker field.
#[rustfmt::skip]
pub(crate) const PRESETS: &[(&str, &str, i64, u16)] = &[
    ("default",      "time:41 datacenter:5 worker:5 sequence:12", 1_577_836_800_000, 1),
    ("js-safe",      "time:41 worker:5 sequence:7",               1_577_836_800_000, 1),
    ("twitter",      "time:41 datacenter:5 worker:5 sequence:12", 1_288_834_974_657, 1),
    ("leaf",         "time:41 worker:10 sequence:12",             1_288_834_974_657, 1),
    ("discord",      "time:42 worker:5 process:5 sequence:12",    1_420_070_400_000, 1),
    ("instagram",    "time:41 shard:13 sequence:10",              1_314_220_021_721, 1),
    ("sonyflake",    "time:39 sequence:8 worker:16",              1_409_529_600_000, 10),
    ("sonyflake-v2", "time:39 sequence:8 worker:16",              1_735_689_600_000, 10),
    ("mastodon",     "time:48 sequence:16",                       0,                 1),
    ("baidu",        "time:28 worker:22 sequence:13",             1_463_673_600_000, 1000),
    ("tsid",         "time:42 worker:10 sequence:12",             1_577_836_800_000, 1),
    ("yitter",       "time:51 worker:6 sequence:6",               1_582_136_402_000, 1),
    ("yitter-csharp", "time:51 worker:6 sequence:6",              1_582_165_202_020, 1),
    ("seata",        "worker:10 time:41 sequence:12",             1_588_435_200_000, 1),
    ("cosid",        "time:41 worker:10 sequence:12",             1_577_203_200_000, 1),
];
