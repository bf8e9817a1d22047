//! Carries the file's indentation into `newText`.

use std::collections::{BTreeMap, HashMap, HashSet};

use super::lines::{Block, File, Line};

fn columns(indent: &str) -> usize {
    indent.bytes().map(|byte| if byte == b'\t' { 8 } else { 1 }).sum()
}

fn length(indent: &str) -> isize {
    indent.len().cast_signed()
}

/// Each indentation that was sent with the one it has in the file, shallowest first. `None` if the nesting differs.
fn levels<'a>(sent: &[Line<'a>], real: &[Line<'a>]) -> Option<Vec<(&'a str, &'a str)>> {
    let mut levels = BTreeMap::new();
    for (sent, real) in sent.iter().zip(real) {
        let pair = (sent.indent, real.indent);
        if *levels.entry(columns(sent.indent)).or_insert(pair) != pair {
            return None;
        }
    }
    let levels: Vec<_> = levels.into_values().collect();
    levels.is_sorted_by(|outer, inner| columns(outer.1) < columns(inner.1)).then_some(levels)
}

pub fn has_same_nesting(sent: &[Line], real: &[Line]) -> bool {
    levels(sent, real).is_some()
}

/// The indentation of each line of `new` in the file's terms. `None` if there is more than one way to tell.
pub fn carry(file: &File, old: &Block, matched: &[Line], new: &Block) -> Option<Vec<String>> {
    let mut levels = levels(&old.lines, matched)?;
    // Then `newText` may have the file's indentation already.
    if new.lines.first().is_some_and(|line| line.indent != old.lines[0].indent && line.indent == matched[0].indent) {
        return None;
    }
    let known: HashMap<_, _> = levels.iter().copied().collect();
    let is_known = new.lines.iter().all(|line| known.contains_key(line.indent));
    let comments: HashSet<_> =
        old.lines.iter().filter(|line| continues_comment(line)).map(|line| line.indent).collect();
    if comments.len() < levels.len() {
        levels.retain(|(sent, _)| !comments.contains(sent));
    }
    let scale = if is_known { None } else { Some(scale(file, &levels, &new.lines)?) };
    if scale.is_some_and(|scale| misaligns(scale, &known, &new.lines)) {
        return None;
    }
    let convert = |indent: &str| known.get(indent).map(|&real| real.to_owned()).or_else(|| scale?.apply(indent));
    let indent_of = |line: &Line| match line.indent.strip_suffix(' ') {
        Some(outer) if continues_comment(line) && !known.contains_key(line.indent) => {
            convert(outer).map(|indent| indent + " ").or_else(|| convert(line.indent))
        }
        _ => convert(line.indent),
    };
    new.lines.iter().map(indent_of).collect()
}

/// A new line that steps in by more than a level may be aligned to a bracket, which another width would undo.
fn misaligns(scale: Scale, known: &HashMap<&str, &str>, new: &[Line]) -> bool {
    let jumps = |pair: &[Line]| length(pair[1].indent) - length(pair[0].indent) > scale.sent;
    let is_new = |line: &Line| !known.contains_key(line.indent) && !continues_comment(line);
    scale.sent > 1 && scale.sent != scale.real && new.windows(2).any(|pair| jumps(pair) && is_new(&pair[1]))
}

/// The ` * ` lines of a block comment stand one space off their level.
fn continues_comment(line: &Line) -> bool {
    line.rest.starts_with('*') && line.indent.bytes().rev().take_while(|&byte| byte == b' ').count() % 2 == 1
}

/// From `origin`, each `sent` characters of indentation become `real` times `character`.
#[derive(Clone, Copy)]
struct Scale {
    origin: (isize, isize),
    sent: isize,
    real: isize,
    character: char,
}

impl Scale {
    fn apply(self, indent: &str) -> Option<String> {
        let scaled = (length(indent) - self.origin.0) * self.real;
        let count = usize::try_from(self.origin.1 + scaled / self.sent).ok().filter(|_| scaled % self.sent == 0)?;
        Some(std::iter::repeat_n(self.character, count).collect())
    }
}

/// The one character that the indentations are made of: `Ok(None)` if they are empty, `Err` if they mix two.
fn character<'a>(indents: impl Iterator<Item = &'a str>) -> Result<Option<char>, ()> {
    let mut characters = indents.flat_map(str::chars);
    let first = characters.next();
    if characters.all(|other| Some(other) == first) { Ok(first) } else { Err(()) }
}

/// By how much each line is deeper than the one before it, where it is.
fn steps<'a>(lines: &'a [Line]) -> impl Iterator<Item = &'a str> {
    let pairs = lines.windows(2).filter(|pair| !continues_comment(&pair[1]));
    pairs.filter_map(|pair| pair[1].indent.strip_prefix(pair[0].indent)).filter(|step| !step.is_empty())
}

/// The file's most common step.
fn level_of<'a>(file: &'a File) -> Option<&'a str> {
    let mut counts = BTreeMap::<_, usize>::new();
    for step in steps(&file.lines) {
        *counts.entry(step).or_default() += 1;
    }
    counts.into_iter().rev().max_by_key(|&(_, count)| count).map(|(step, _)| step)
}

/// How to convert the levels that `oldText` does not show.
fn scale(file: &File, levels: &[(&str, &str)], new: &[Line]) -> Option<Scale> {
    let new_indents = new.iter().filter(|line| !continues_comment(line)).map(|line| line.indent);
    let sent_character = character(levels.iter().map(|level| level.0).chain(new_indents.clone())).ok()?.unwrap_or(' ');
    let real_character = character(levels.iter().map(|level| level.1)).ok()?;
    let origin = (length(levels[0].0), length(levels[0].1));
    let new_step = steps(new).map(length).min();

    if let Some(&(sent, real)) = levels.get(1) {
        let scale =
            Scale { origin, sent: length(sent) - origin.0, real: length(real) - origin.1, character: real_character? };
        let is_shift = scale.sent == scale.real && scale.character == sent_character;
        // Larger steps in `newText` than in `oldText` suggest that the two are written in different styles.
        let is_one_style = is_shift || new_step.is_none_or(|step| step <= scale.sent);
        return (is_one_style && levels.iter().all(|(sent, real)| scale.apply(sent).as_deref() == Some(real)))
            .then_some(scale);
    }

    // One level shows no width, so the widths come from `newText` and from the rest of the file.
    let file_level = level_of(file).or((real_character == Some('\t')).then_some("\t"));
    let character = real_character.or(file_level.and_then(|level| level.chars().next())).unwrap_or(sent_character);
    let shift = (character == sent_character).then_some(Scale { origin, sent: 1, real: 1, character });
    let Some(real) = file_level.filter(|level| level.chars().all(|c| c == character)).map(length) else { return shift };
    let leaves_whole_levels = new_indents.clone().all(|indent| (origin.0 - length(indent)).max(0) % real == 0);
    let is_same_character = shift.is_some();
    let shift = shift.filter(|_| leaves_whole_levels);
    let with_width = |sent| Scale { origin, sent, real, character };
    let widths: &[isize] = if sent_character == '\t' { &[1] } else { &[2, 4] };
    let has_same_depth = |width: isize| origin.0 > 0 && origin.0 * real == origin.1 * width;
    let closer =
        new.iter().find(|line| length(line.indent) != origin.0).filter(|line| line.rest.starts_with(['}', ')', ']']));
    let closing_step = closer
        .map(|line| origin.0 - length(line.indent))
        .filter(|&step| widths.contains(&step) && origin.0 % step == 0);
    match new_step.or(closing_step) {
        Some(step) if step == real && is_same_character => shift,
        Some(step) if widths.contains(&step) || (step == 8 && has_same_depth(step)) => {
            // Off the levels, or under a list marker, the step may be an alignment that is meant as it stands.
            let is_on_levels = origin.0 % step == 0 && origin.1 % real == 0;
            let is_item = new.iter().any(|line| line.rest.starts_with("- "));
            let is_width = !is_same_character || has_same_depth(step) || (is_on_levels && !is_item);
            is_width.then(|| with_width(step))
        }
        // Any other step aligns a continued line, which a shift preserves.
        Some(_) => shift,
        // Lines that only step outwards may leave any number of levels at once.
        None => {
            let fits = |scale: &Scale| {
                new_indents.clone().all(|indent| scale.apply(indent).is_some_and(|it| length(&it) % real == 0))
            };
            let scales = widths.iter().filter(|&&width| origin.0 % width == 0).map(|&width| with_width(width));
            let mut fitting: Vec<_> = scales.chain(shift.filter(|_| origin.0 % real != 0)).filter(fits).collect();
            if fitting.len() > 1 && shift.is_none() {
                fitting.retain(|scale| has_same_depth(scale.sent));
            }
            fitting.pop().filter(|_| fitting.is_empty())
        }
    }
}
