//! Checks the steps between corrected lines. Indentation alone does not tell a level from an alignment, or a shift
//! from another width, but the line above often does.

use std::collections::HashSet;

use super::lines::Line;

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
enum Step {
    /// Into a block, so by the file's level.
    Block,
    /// To a column of the line above, so by as many spaces as were sent.
    Alignment,
    Out,
}

fn step(above: &Line, line: &Line) -> Option<Step> {
    let Some(added) = line.indent.strip_prefix(above.indent) else { return Some(Step::Out) };
    if added.is_empty() || line.continues_comment() {
        None
    } else if is_item(above) && !is_item(line) {
        Some(Step::Alignment)
    } else if above.opens_block() {
        Some(Step::Block)
    } else {
        (!added.contains('\t') && leaves_bracket_open_at(above, added.len())).then_some(Step::Alignment)
    }
}

fn is_item(line: &Line) -> bool {
    ["- ", "* ", "+ "].iter().any(|marker| line.rest.starts_with(marker))
}

fn leaves_bracket_open_at(line: &Line, column: usize) -> bool {
    let Some((before, inside)) = line.rest.split_at_checked(column) else { return false };
    before.ends_with(['(', '[', '{'])
        && inside.matches([')', ']', '}']).count() <= inside.matches(['(', '[', '{']).count()
}

/// Whether `indents`, the corrected indentation of `new`, takes each step that `old` does not show as the file would.
pub fn are_kept(level: &str, old: &[Line], new: &[Line], indents: &[String]) -> bool {
    let key = |pair: &[Line]| (pair[0].indent.len(), pair[1].indent.len(), step(&pair[0], &pair[1]));
    let shown: HashSet<_> = old.windows(2).map(key).collect();
    let mut seen: HashSet<_> = old.iter().map(|line| line.indent).collect();
    new.windows(2).zip(indents.windows(2)).all(|(sent, real)| {
        seen.insert(sent[0].indent);
        let added = real[1].strip_prefix(&real[0]);
        match key(sent) {
            key if shown.contains(&key) => true,
            (.., Some(Step::Block)) => added == Some(level),
            (.., Some(Step::Alignment)) => added == sent[1].indent.strip_prefix(sent[0].indent),
            (.., Some(Step::Out)) => seen.contains(sent[1].indent) || real[1].len() % level.len() == 0,
            (.., None) => true,
        }
    })
}
