//! A provider can reject every later request once a stored call has no name, no id, or another call's id.

use std::collections::HashSet;
use std::hash::{BuildHasher, RandomState};

/// Stands in for a name that the model left out.
pub const UNNAMED_TOOL: &str = "unnamed_tool";

/// The ids used in one conversation, as hashes: a collision only replaces an id that could have stayed.
#[derive(Debug, Default)]
pub struct CallIds {
    hasher: RandomState,
    used: HashSet<u64>,
}

impl CallIds {
    /// Takes an id, or gives a new one to use instead.
    pub fn claim(&mut self, id: &str) -> Option<String> {
        if !id.trim().is_empty() && self.used.insert(self.hasher.hash_one(id)) {
            return None;
        }
        let fresh: String = "call_".chars().chain(std::iter::repeat_with(fastrand::alphanumeric).take(24)).collect();
        self.claim(&fresh).or(Some(fresh))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn replaces_only_empty_and_repeated_ids() {
        let mut ids = CallIds::default();
        assert_eq!(ids.claim("a"), None);
        let fresh = [ids.claim("a").unwrap(), ids.claim("").unwrap(), ids.claim(" ").unwrap()];
        assert_eq!(HashSet::from(fresh.clone()).len(), 3);
        assert!(ids.claim(&fresh[0]).is_some());
    }
}
