//! Tells prose from code, tables, records and logs, which can hold many equal lines and still end.

const LOG_LEVELS: [&[u8]; 5] = [b"INFO", b"WARN", b"ERROR", b"DEBUG", b"TRACE"];
/// A line without letters is part of a grid from this length on.
const SHORTEST_GRID_LINE: usize = 8;

/// Reads a stream piece by piece.
#[derive(Debug, Default)]
pub struct Rows {
    is_fenced: bool,
    backticks: usize,
}

impl Rows {
    /// Whether two thirds of the next piece are rows. The rest leaves room for headings.
    pub fn fill(&mut self, piece: &[u8]) -> bool {
        let (mut in_rows, mut fences) = (0, 0);
        for (index, line) in piece.split_inclusive(|&byte| byte == b'\n').enumerate() {
            let is_whole = index > 0 && line.ends_with(b"\n");
            if self.is_fenced || is_whole && is_row(line.trim_ascii()) {
                in_rows += line.len();
            }
            for &byte in line {
                self.backticks = if byte == b'`' { self.backticks + 1 } else { 0 };
                self.is_fenced ^= self.backticks == 3;
                fences += usize::from(self.backticks == 3);
            }
        }
        // Short quotations of code are part of the prose around them.
        fences <= 2 && 3 * in_rows >= 2 * piece.len()
    }
}

fn is_row(line: &[u8]) -> bool {
    let digits = line.iter().take_while(|byte| byte.is_ascii_digit()).count();
    let is_list_item = matches!(line[digits..], [b'.' | b')', b' ', ..]);
    let is_letter = |byte: &u8| byte.is_ascii_alphabetic() || !byte.is_ascii();
    digits > 0 && !is_list_item
        || matches!(line, [b'|' | b'[' | b'{', ..] | [.., b',' | b';' | b'{' | b'}' | b'>'])
        || line.windows(2).any(|pair| matches!(pair, [b',' | b'\t', next] if next.is_ascii_alphanumeric()))
        || line.len() >= SHORTEST_GRID_LINE && !line.iter().any(is_letter)
        || LOG_LEVELS.iter().any(|level| line.starts_with(level))
}

#[cfg(test)]
mod tests {
    use super::*;

    fn are_rows(line: &str) -> bool {
        Rows::default().fill(format!("{line}\n").repeat(50).as_bytes())
    }

    #[test]
    fn rows_are_known_by_their_shape() {
        for line in
            ["| a | b |", "12:00 up", "WARN slow", "  \"id\": 1,", "run(x);", "ann,ok", "<li>a</li>", ". # . . #"]
        {
            assert!(are_rows(line), "{line}");
        }
        for line in ["Wait, no.", "12. Check it again.", "    * Check it again", "...", "再看一下，不对。"] {
            assert!(!are_rows(line), "{line}");
        }
    }

    #[test]
    fn a_fence_is_followed_across_pieces() {
        let mut rows = Rows::default();
        let pieces = ["Like so:\n``", "`\nagain and again\n", "and again\n```\n", "That is all.\n"];
        assert_eq!(pieces.map(|piece| rows.fill(piece.as_bytes())), [false, true, true, false]);
        assert!(!rows.fill("Wait.\n```\nif ready {\n    run(the, whole, thing);\n}\n```\n".repeat(2).as_bytes()));
    }
}
