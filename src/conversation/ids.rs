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
        let id = if self.is_free(id) && !self.announced.contains(id) { id.to_owned() } else { fresh() };
        self.announced.insert(id.clone());
        id
    }

    pub fn claim(&mut self, id: &str) -> String {
        let id = if self.is_free(id) { id.to_owned() } else { fresh() };
        self.announced.remove(&id);
        self.used.insert(id.clone());
        id
    }

    fn is_free(&self, id: &str) -> bool {
        !id.trim().is_empty() && !self.used.contains(id)
    }
}

fn fresh() -> String {
    format!("call_{:032x}", fastrand::u128(..))
}
