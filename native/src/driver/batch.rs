//! Serving several reservations, or several looks, with one call of the store.
//!
//! A look vouches for the grants that were answered before it began. A generator asks for one only
//! after its grant has been answered, so any looks that have not begun may share one.

use std::{sync::atomic::Ordering::Relaxed, time::Duration};

use tickmint_core::{Failure, Operation, Reply, Sight};

use crate::stores::{Main, Stores};

type Replies = Vec<Result<Reply, Failure>>;

/// The replies to `operations`, which are all of one kind. `clients` are those of the generators
/// that ask, and lead to the same store.
pub(super) fn serve(
    clients: &[&Stores],
    operations: &[&Operation],
    timeout: Duration,
) -> Result<Replies, Failure> {
    let usages = clients.iter().map(|client| match &client.main {
        Main::BuiltIn(store) => store.usage(),
        Main::Host(_) => None,
    });
    // Only a client that has not used the store may create it. The others notice that it is new.
    let newcomer = usages.clone().position(|used| used.is_some_and(|used| !used.load(Relaxed)));
    let leader = newcomer.unwrap_or(0);
    let replies = serve_by(clients[leader], operations, timeout);
    if usages.clone().nth(leader).flatten().is_some_and(|used| used.load(Relaxed)) {
        usages.flatten().for_each(|used| used.store(true, Relaxed));
    }
    replies
}

fn serve_by(
    client: &Stores,
    operations: &[&Operation],
    timeout: Duration,
) -> Result<Replies, Failure> {
    let (mut reservations, mut looks) = (Vec::new(), Vec::new());
    for operation in operations {
        match operation {
            Operation::Reserve(reservation) => reservations.push(reservation),
            Operation::Look(keys) => looks.push(&keys[..]),
        }
    }
    match (&client.main, operations) {
        (_, [only]) => Ok(vec![client.serve(only, timeout)]),
        (Main::BuiltIn(store), _) if looks.is_empty() => {
            let marks = store.reserve_all(&reservations, timeout)?.into_iter();
            Ok(marks.map(|mark| mark.map(|mark| Reply::Mark(mark.into()))).collect())
        }
        _ => {
            let (keys, places) = merge(&looks);
            let Reply::Sight(mut sight) = client.serve(&Operation::Look(keys), timeout)? else {
                return Err(Failure::nonsense());
            };
            let (marks, mut created) = (std::mem::take(&mut sight.marks), sight.created.take());
            let part = |places: &Vec<usize>| {
                let marks = places.iter().map_while(|&place| marks.get(place).copied()).collect();
                Ok(Reply::Sight(Sight { marks, created: created.take(), ..sight.clone() }))
            };
            Ok(places.iter().map(part).collect())
        }
    }
}

/// One list for all of `looks`, and where the keys of each are in it. Each look's keys keep their
/// order, which they have to be read in, so only a common beginning is shared.
fn merge(looks: &[&[String]]) -> (Vec<String>, Vec<Vec<usize>>) {
    let mut merged = looks.iter().max_by_key(|keys| keys.len()).map_or(vec![], |all| all.to_vec());
    let place = |keys: &&[String]| {
        let common = keys.iter().zip(&merged).take_while(|(key, other)| key == other).count();
        let end = merged.len();
        merged.extend_from_slice(&keys[common..]);
        (0..common).chain(end..merged.len()).collect()
    };
    let places = looks.iter().map(place).collect();
    (merged, places)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn merged_looks_share_their_beginning_and_keep_their_order() {
        let looks = ["alarm", "alarm seam a fence", "alarm seam b fence", "alarm"]
            .map(|keys| keys.split(' ').map(String::from).collect::<Vec<_>>());
        let (merged, places) = merge(&looks.each_ref().map(|keys| &keys[..]));
        assert_eq!(merged, ["alarm", "seam", "b", "fence", "a", "fence"]);
        assert_eq!(places, [vec![0], vec![0, 1, 4, 5], vec![0, 1, 2, 3], vec![0]]);
    }
}
