//! The real names, for a call to a tool that does not exist.

use crate::host::Role;
use crate::text::label;

const MOST_NAMES: usize = 20;

pub fn hint(name: &str, active: &[String]) -> String {
    if active.is_empty() {
        return "Hint: no tool is available now. Answer in text.".into();
    }
    let words = |name: &str| -> Vec<String> {
        name.split(|c: char| !c.is_alphanumeric()).filter(|word| !word.is_empty()).map(str::to_lowercase).collect()
    };
    let mut names: Vec<_> = active.iter().collect();
    if names.len() > MOST_NAMES {
        let wanted = words(&label(name));
        names.sort_by_cached_key(|name| {
            std::cmp::Reverse((
                words(name).iter().filter(|word| wanted.contains(word)).count(),
                Role::of_name(name).is_some(),
            ))
        });
    }
    let shown: Vec<_> = names.iter().take(MOST_NAMES).map(|name| label(name)).collect();
    let more = match names.len() - shown.len() {
        0 => String::new(),
        count => format!(" and {count} more"),
    };
    format!("Hint: call a tool by its exact name. The tools are {}{more}.", shown.join(", "))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_long_list_starts_with_the_related_names() {
        let mut active: Vec<_> = (0..21).map(|index| format!("t{index}")).collect();
        active.push("mcp__desk__lock_ticket".into());
        insta::assert_snapshot!(hint("ticket_unlock", &active), @"Hint: call a tool by its exact name. The tools are mcp__desk__lock_ticket, t0, t1, t2, t3, t4, t5, t6, t7, t8, t9, t10, t11, t12, t13, t14, t15, t16, t17, t18 and 2 more.");
        insta::assert_snapshot!(hint("read", &[]), @"Hint: no tool is available now. Answer in text.");
    }
}
