//! What a rule is, and a set of them.

/// How sure a rule is of what the model meant. `policy` alone draws the consequences.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Certainty {
    /// Certain, and the host would have done the same: not worth the user's attention.
    Routine,
    /// The call has one reading.
    Certain,
    /// The rule changes nothing, but the call may not be what the model meant. The text says why.
    Doubtful(&'static str),
    /// The best of several readings, which the same call sent again would not settle. The text says what to send.
    Guess(&'static str),
    /// The call has no reading.
    Refusal,
}

#[derive(Debug, PartialEq, Eq)]
pub struct Rule {
    /// As the docs, the status report and `disabledRules` have it.
    pub name: &'static str,
    pub certainty: Certainty,
    /// It goes beyond argument repair, and is off when `recovery` is.
    pub is_recovery: bool,
}

impl Rule {
    pub const fn repair(name: &'static str, certainty: Certainty) -> Self {
        Self { name, certainty, is_recovery: false }
    }

    pub const fn recovery(name: &'static str, certainty: Certainty) -> Self {
        Self { name, certainty, is_recovery: true }
    }
}

#[derive(Debug, Clone, Default, PartialEq, Eq)]
pub struct Rules(Vec<&'static Rule>);

impl Rules {
    pub fn add(&mut self, rule: &'static Rule) {
        if !self.has(rule) {
            self.0.push(rule);
        }
    }

    pub fn extend(&mut self, other: &Self) {
        other.iter().for_each(|rule| self.add(rule));
    }

    pub fn retain(&mut self, keep: impl Fn(&Rule) -> bool) {
        self.0.retain(|rule| keep(rule));
    }

    pub fn sort_by_key(&mut self, key: impl Fn(&Rule) -> Option<usize>) {
        self.0.sort_by_key(|rule| key(rule));
    }

    pub fn has(&self, rule: &Rule) -> bool {
        self.0.iter().any(|other| std::ptr::eq(*other, rule))
    }

    pub fn is_empty(&self) -> bool {
        self.0.is_empty()
    }

    pub fn iter(&self) -> impl Iterator<Item = &'static Rule> {
        self.0.iter().copied()
    }

    pub fn notable(&self) -> impl Iterator<Item = &'static Rule> {
        self.iter().filter(|rule| rule.certainty != Certainty::Routine)
    }
}

impl From<&'static Rule> for Rules {
    fn from(rule: &'static Rule) -> Self {
        Self(vec![rule])
    }
}
