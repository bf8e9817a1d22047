//! Splits a program's arguments into options and operands, as `getopt_long` does.

/// One option that a tool covers: its letter (a space if it has none), its long name and whether it takes a value.
pub struct KnownOption(pub char, pub &'static str, pub bool);

#[derive(Debug, Default)]
pub struct CommandArguments<'a> {
    options: Vec<(&'static str, &'a str)>,
    pub operands: Vec<&'a str>,
}

impl<'a> CommandArguments<'a> {
    /// `None` when an option is unknown, or is given two values.
    pub fn parse(words: &'a [String], known: &[KnownOption]) -> Option<Self> {
        let mut parsed = Self::default();
        let mut words = words.iter().map(String::as_str);
        while let Some(word) = words.next() {
            if word == "--" {
                parsed.operands.extend(&mut words);
            } else if let Some(long) = word.strip_prefix("--") {
                let (name, attached) = long.split_once('=').map_or((long, None), |(name, value)| (name, Some(value)));
                let option = known.iter().find(|option| option.1 == name && (option.2 || attached.is_none()))?;
                parsed.add(option, || attached.or_else(|| words.next()))?;
            } else if let Some(letters) = word.strip_prefix('-') {
                for (at, letter) in letters.char_indices() {
                    let option = known.iter().find(|option| option.0 == letter && letter != ' ')?;
                    let attached = Some(&letters[at + 1..]).filter(|rest| !rest.is_empty());
                    parsed.add(option, || attached.or_else(|| words.next()))?;
                    if option.2 {
                        break;
                    }
                }
                // A lone dash is standard input.
                letters.chars().next()?;
            } else {
                parsed.operands.push(word);
            }
        }
        Some(parsed)
    }

    fn add(
        &mut self,
        &KnownOption(_, name, takes_value): &KnownOption,
        value: impl FnOnce() -> Option<&'a str>,
    ) -> Option<()> {
        let value = if takes_value { value().filter(|_| !self.has(name))? } else { "" };
        self.options.push((name, value));
        Some(())
    }

    pub fn value(&self, name: &str) -> Option<&'a str> {
        self.options.iter().find(|(given, _)| *given == name).map(|&(_, value)| value)
    }

    pub fn has(&self, name: &str) -> bool {
        self.value(name).is_some()
    }
}
