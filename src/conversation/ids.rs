//! The ids of calls. A provider can reject every later request once a stored call has no id, or another call's.

use std::collections::HashSet;

#[derive(Default)]
pub struct Ids {
    used: HashSet<String>,
    /// Given to calls of the reply that is streaming.
    announced: HashSet<String>,
}

impl Ids {
    /// The id that `claim` will let the call keep.
    pub fn announce(&mut self, id: &str) -> String {
        let id = if self.is_free(id) && !self.announced.contains(as_sent(id)) { id.to_owned() } else { fresh() };
        self.announced.insert(as_sent(&id).into());
        id
    }

    pub fn claim(&mut self, id: &str) -> String {
        let id = if self.is_free(id) { id.to_owned() } else { fresh() };
        self.announced.remove(as_sent(&id));
        self.note(&id);
        id
    }

    /// Takes an id as it is, and says whether it is new.
    pub fn note(&mut self, id: &str) -> bool {
        self.used.insert(as_sent(id).into())
    }

    fn is_free(&self, id: &str) -> bool {
        !as_sent(id).trim().is_empty() && !self.used.contains(as_sent(id))
    }
}

/// On the Responses API, Pi appends the id of the call's item to the one that its result names.
fn as_sent(id: &str) -> &str {
    id.split_once('|').map_or(id, |(own, _)| own)
}

fn fresh() -> String {
    format!("call_{:032x}", fastrand::u128(..))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn an_items_id_does_not_make_a_calls_id_its_own() {
        let mut ids = Ids::default();
        let announced = ["a|fc_1", "a|fc_2", "|fc_3"].map(|id| ids.announce(id));
        assert!(announced[0] == "a|fc_1" && announced[1..].iter().all(|id| id.starts_with("call_")));
        assert!(announced.iter().all(|id| ids.claim(id) == *id));
        assert!(ids.claim("a|fc_4").starts_with("call_"));
    }
}
