//! Four threads share one generator on the embedded store.

use std::{collections::HashSet, error::Error, thread};

use tickmint::Snowflake;

fn main() -> Result<(), Box<dyn Error>> {
    let folder = tempfile::tempdir()?;
    let ids = Snowflake::builder().store(folder.path().join("ids.db").to_string_lossy()).build()?;
    let draw = || (0..10_000).map(|_| ids.next_id()).collect::<Result<Vec<_>, _>>();
    let mut all = HashSet::new();
    for drawn in
        thread::scope(|scope| [(); 4].map(|()| scope.spawn(draw)).map(|thread| thread.join()))
    {
        all.extend(drawn.expect("no thread panics")?);
    }
    assert_eq!(all.len(), 40_000);
    println!("{:?}", ids.stats());
    ids.close();
    Ok(())
}
