//! OpenCode cuts a long output by whole lines, and a page inside a script's JSON is one line, so all of it would go.

/// What OpenCode keeps of an output, unless the user has changed it.
const KEPT_BYTES: usize = 50 * 1024;
/// Short enough for OpenCode's `read`, with which the model can go on in the saved output.
const LONGEST_LINE: usize = 1500;

/// The text with its long lines broken, where they have an escaped line break if possible. `None` if it will not be cut.
pub fn fold_long_lines(text: &str) -> Option<String> {
    if text.len() <= KEPT_BYTES {
        return None;
    }
    let mut folded = String::new();
    for mut line in text.split_inclusive('\n') {
        while line.len() > LONGEST_LINE {
            let room = &line[..line.floor_char_boundary(LONGEST_LINE - 1)];
            let after = |mark: &str| Some(room.rfind(mark).filter(|at| *at > LONGEST_LINE / 2)? + mark.len());
            let start;
            (start, line) = line.split_at(after("\\n").or_else(|| after(" ")).unwrap_or(room.len()));
            folded.extend([start, "\n"]);
        }
        folded.push_str(line);
    }
    Some(folded)
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;

    #[test]
    fn an_output_that_fits_stays_json() {
        assert_eq!(fold_long_lines(&"a".repeat(KEPT_BYTES)), None);
    }

    proptest! {
        #![proptest_config(crate::testing::seeded(32))]

        #[test]
        fn only_line_breaks_are_added(piece in "[a潮🍵 n\\\\]{1,30}", lines in 1_usize..4) {
            let text = format!("{}\n", piece.repeat(KEPT_BYTES / piece.len() + 1)).repeat(lines);
            let folded = fold_long_lines(&text).unwrap();
            prop_assert!(folded.lines().all(|line| line.len() <= LONGEST_LINE));
            prop_assert_eq!(folded.replace('\n', ""), text.replace('\n', ""));
        }
    }
}
